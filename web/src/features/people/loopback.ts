const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/;

export const isLoopback = (address: string) => LOOPBACK.test(new URL(address).hostname);

/** A hub that listens everywhere calls itself by loopback, and then the browser may know better. */
export const reachableAddress = (hub: string, browser: string) =>
  new URL(isLoopback(hub) ? browser : hub).origin;
