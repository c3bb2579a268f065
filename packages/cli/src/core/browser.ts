/** It does not wait, and ignores a failure: with no browser to open, a printed address still serves. */
export const openBrowser = (address: string): void =>
  void import('open')
    .then(({ default: open }) => open(address))
    .then((browser) => browser.on('error', () => undefined))
    .catch(() => undefined)
