import { join } from "node:path";
import type { AgentList, AgentSelf, Channel } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { fileOf } from "./support/diff";
import { makeShop } from "./support/shop";
import { test } from "./support/team";
import { button, choose, confirm, dialog, expect, region, runCommand } from "./support/test";

test("an agent's page shows its working folder or its output target, to its owner and its readers alone", async ({
  page,
  muster,
  team,
  visit,
  expectedErrors,
}) => {
  expectedErrors.push(/status of (400|404|422|503)/);
  const laptop = await team.addMachine("laptop");
  const shop = makeShop(laptop);
  await laptop.api("POST", "repositories", { path: shop, machineId: laptop.id });
  laptop.write(laptop.code, { "report/summary.txt": "Sales are up." });
  const agent = await laptop.addAgent({ turns: [[{ write: { path: "idea.txt", text: "Sell" } }]] });
  const ada = await team.invite("ada", "viewer");
  const source = region(page, "Source");

  await visit("/inbox");
  await runCommand(page, "agent scripted");
  await expect(page.getByText("There is no repository to review")).toBeVisible();
  await audit(page, "agent-not-git");

  await page.getByRole("link", { name: "Setup" }).click();
  await choose(page, "Repository", /^shop/);
  await expect
    .poll(async () => (await muster.api<AgentList>("GET", "agents")).agents)
    .toMatchObject([{ repo: shop, trust: "full" }]);
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("terminal");
  await button(page, "Create token").click();
  const command = await page.getByText("claude mcp add").innerText();
  const token = /MUSTER_AGENT_TOKEN=(\S+)/.exec(command)?.[1] ?? "";
  expect(command).toBe(
    `claude mcp add muster -e MUSTER_URL=${new URL(muster.url("/")).origin} -e MUSTER_AGENT_TOKEN=${token} -- muster mcp`,
  );
  const self = () => muster.apiWith(token)<AgentSelf>("GET", "/api/v1/agents/me");
  expect((await self()).agent.id).toBe(agent.id);
  await audit(page, "agent-token");
  await button(page, "Close").click();
  await audit(page, "agent-setup");
  await confirm(page, "Revoke terminal");
  await expect(self()).rejects.toThrow("401");

  await button(page, "Message").click();
  const dm = await muster.api<Channel>("POST", "dms", { agentId: agent.id });
  await expect(page).toHaveURL(muster.url(`/channels/${dm.id}`));
  await muster.api("POST", `channels/${dm.id}/messages`, { text: "Have an idea" });
  await expect(page.getByRole("navigation", { name: "Sidebar" })).toContainText("Have an ideaDone");
  await visit(`/agents/${agent.id}`);
  await expect(source).toContainText("Working folder");
  await expect(fileOf(page, "idea.txt")).toContainText("Sell");

  await ada.visit(`/agents/${agent.id}/settings`);
  await expect(ada.page.getByText("This agent's review is not shared with you")).toBeVisible();
  await audit(ada.page, "agent-not-shared");

  await button(page, "Set an output target").click();
  await page.getByLabel("Path").fill("code/shop");
  await page.getByLabel("Base", { exact: true }).fill("v1");
  await page.getByLabel("Name").fill("Tax");
  await page.getByLabel("Pull request").fill("https://example.com/pull/1");
  await button(page, "Save").click();
  await expect(dialog(page, /^Output target/).getByRole("alert")).toContainText("absolute");
  await audit(page, "output-target");
  await page.getByLabel("Path").fill(shop);
  await button(page, "Save").click();
  await expect(source).toContainText("Output targetTax");
  await button(page, "Share").click();
  await page.getByRole("checkbox", { name: "ada" }).click();
  await audit(page, "agent-share");
  await button(page, "Close").click();

  await expect(fileOf(ada.page, "src/cart.js")).toContainText("tax = 20");
  await expect(region(ada.page, "Source")).toHaveText("Output targetTaxPull request");
  await audit(page, "agent-review");

  await button(page, "Change the target").click();
  await page.getByRole("radio", { name: "Plain folder" }).click();
  await page.getByLabel("Path").fill(join(laptop.code, "report"));
  await button(page, "Save").click();
  await ada.page.getByText("summary.txt").first().click();
  await expect(ada.page.getByText("Sales are up.")).toBeVisible();

  await confirm(page, "Clear the output target");
  await expect(fileOf(ada.page, "idea.txt")).toContainText("Sell");
  await laptop.kill();
  await ada.page.reload();
  await expect(ada.page.getByText("The machine is offline")).toBeVisible();
  await audit(ada.page, "agent-offline");
  await laptop.start();
  await expect(fileOf(ada.page, "idea.txt")).toContainText("Sell");

  await button(page, "Shared with 1").click();
  await page.getByRole("checkbox", { name: "ada" }).click();
  await expect(ada.page.getByText("This agent's review is not shared with you")).toBeVisible();
});
