import { expect, test } from "vitest";
import { isLoopback, reachableAddress } from "./loopback";

test("only an address of this computer is loopback", () => {
  const own = ["127.0.0.1:4717", "127.8.9.1", "[::1]:4717", "localhost", "muster.localhost"];
  const others = ["192.168.1.4:4717", "127.0.0.1.example.com", "notlocalhost", "[fe80::1]"];
  expect([...own, ...others].filter((host) => isLoopback(`http://${host}`))).toEqual(own);
});

test("others are given the hub's public address, or else the one that the browser uses", () => {
  const [tunnel, network] = ["http://localhost:9000", "http://192.168.1.4:4717"];
  expect(reachableAddress("https://muster.example.com/", tunnel)).toBe(
    "https://muster.example.com",
  );
  expect(reachableAddress("http://127.0.0.1:4717", network)).toBe(network);
});
