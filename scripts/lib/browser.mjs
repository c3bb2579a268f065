// Finds a browser for the tests, or installs one.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { attempt, stop } from './steps.mjs'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome']

const onPath = (names) =>
  names
    .flatMap((name) =>
      (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
    )
    .find((path) => existsSync(path))

const fromApt = () => {
  if (process.getuid?.() !== 0 || !onPath(['apt-get'])) return undefined
  console.error("Installing Debian's chromium.")
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  attempt('apt-get', ['update', '-qq'], { env })
  attempt(
    'apt-get',
    ['install', '-y', '-qq', '--no-install-recommends', 'chromium', 'fonts-liberation'],
    { env },
  )
  return onPath(NAMES)
}

const fromPlaywright = async () => {
  const path = (await import('playwright-core')).chromium.executablePath()
  if (!existsSync(path))
    attempt(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium'])
  return existsSync(path) ? path : undefined
}

export const findBrowser = async () => {
  const chosen = process.env.CHROME_PATH
  if (chosen && !existsSync(chosen)) stop(`CHROME_PATH names ${chosen}, which does not exist.`)
  return (
    (chosen || onPath(NAMES)) ??
    fromApt() ??
    (await fromPlaywright()) ??
    stop('The tests need a browser. Install Chromium or Chrome, or set CHROME_PATH to one.')
  )
}
