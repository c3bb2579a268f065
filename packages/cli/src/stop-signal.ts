import { exitCodes } from './terminal.js'

/** npm passes on a Ctrl-C that the terminal has already sent, so a quick second one is the same. */
const SAME_SIGNAL_MS = 1000

/** Resolves at the first signal. A later one calls `again`, if that has not been done, or else exits. */
export const stopSignal = (again?: () => void): Promise<void> =>
  new Promise((resolve) => {
    let firstMs: number | null = null
    const onSignal = (): void => {
      if (firstMs !== null && Date.now() - firstMs > SAME_SIGNAL_MS) {
        if (!again) process.exit(exitCodes.failed)
        again()
        ;[again, firstMs] = [undefined, null]
      }
      firstMs ??= Date.now()
      resolve()
    }
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, onSignal)
  })
