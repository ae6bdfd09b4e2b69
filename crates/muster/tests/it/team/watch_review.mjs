// Opens a review and waits for each text in turn: node watch_review.mjs SIGN_IN_LINK TEXT...

import { report } from "../../../benches/figures/review/browser.mjs";

const [link, ...texts] = process.argv.slice(2);

await report(async (page) => {
  await page.goto(link);
  const review = page.getByRole("region", { name: "Review", exact: true });
  for (const text of texts) {
    await review.getByText(text).waitFor({ timeout: 120_000 });
    console.log(`saw ${text}`);
  }
  return texts;
});
