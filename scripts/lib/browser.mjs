// Finds a browser for the tests, or installs one.
import { existsSync } from 'node:fs'
import { aptInstall, tryRun, onPath, exitWithError } from './steps.mjs'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome']

const fromApt = () => {
  aptInstall('chromium', 'fonts-liberation')
  return onPath(NAMES)
}

const fromPlaywright = async () => {
  const path = (await import('playwright-core')).chromium.executablePath()
  if (!existsSync(path))
    tryRun(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium'])
  return existsSync(path) ? path : undefined
}

export const findBrowser = async () => {
  const chosen = process.env.CHROME_PATH
  if (chosen && !existsSync(chosen))
    exitWithError(`CHROME_PATH names ${chosen}, which does not exist.`)
  return (
    (chosen || onPath(NAMES)) ??
    fromApt() ??
    (await fromPlaywright()) ??
    exitWithError(
      'The tests need a browser. Install Chromium or Chrome, or set CHROME_PATH to one.',
    )
  )
}
