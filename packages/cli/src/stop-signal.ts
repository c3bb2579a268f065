import { exitCodes } from './terminal.js'

/** npm passes on a Ctrl-C that the terminal has already sent, so a quick second one is the same. */
const SAME_SIGNAL_MS = 1000

export const stopSignal = (): Promise<void> =>
  new Promise((resolve) => {
    let firstMs: number | null = null
    const onSignal = (): void => {
      if (firstMs !== null && Date.now() - firstMs > SAME_SIGNAL_MS) process.exit(exitCodes.failed)
      firstMs ??= Date.now()
      resolve()
    }
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, onSignal)
  })
