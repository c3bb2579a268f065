import { join } from 'node:path'
import AxeBuilder from '@axe-core/playwright'
import { chromium } from 'playwright-core'
import * as assert from 'uvu/assert'
import { cleanEnvironment } from './programs.js'
import { afterTest } from './server.js'

const DISABLED_FEATURES = ['gpu', 'quic', 'background-networking', 'component-update', 'sync']

/** Opens an address in real Chromium. `page.faults` collects script errors and blocked loads. */
export const openPage = async (address, options = {}) => {
  assert.ok(process.env.CHROME_PATH, 'Run the tests with npm test, which finds a browser.')
  const { HOME, TMPDIR } = cleanEnvironment()
  const browser = await chromium.launch({
    executablePath: process.env.CHROME_PATH,
    args: ['--no-first-run', ...DISABLED_FEATURES.map((feature) => `--disable-${feature}`)],
    env: { HOME, TMPDIR, PATH: process.env.PATH },
  })
  afterTest(() => browser.close())
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  })
  context.setDefaultTimeout(Math.min(60_000, Number(process.env.GIVE_UP_MS ?? Infinity)))
  // The tests' compiler wraps named functions in `__name`, also those that run in the page.
  await context.addInitScript('window.__name = (fn) => fn')
  const page = await context.newPage()
  page.faults = []
  page.on('pageerror', (error) => page.faults.push(error.message))
  page.on('console', (it) => /Content Security/.test(it.text()) && page.faults.push(it.text()))
  await page.goto(address)
  return page
}

export const pageAt = (server, path, options) =>
  openPage(`${server.url}${path}#token=${server.token}`, options)

export const button = (within, name) => within.getByRole('button', { name, exact: true })

/** Chooses an item of the task's menu. */
export const fromMenu = async (page, name) => {
  await button(page, 'More').click()
  await button(page, name).click()
}

export const showTab = (page, name) =>
  page.getByRole('navigation', { name: 'Views of the task' }).getByRole('link', { name }).click()

export const showsStatus = (page, type) =>
  page.locator(`.task-head [data-status=${type}]`).waitFor()

/** With SCREENSHOTS naming a folder, the tests leave a picture of each screen in it. */
export const screenshot = async (page, name) => {
  if (!process.env.SCREENSHOTS) return
  const size = page.viewportSize()
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true })
  await page.setViewportSize({ width: 380, height: 760 })
  await page.emulateMedia({ colorScheme: 'dark' })
  await page.screenshot({
    path: join(process.env.SCREENSHOTS, `${name}-narrow.png`),
    fullPage: true,
  })
  await page.emulateMedia({ colorScheme: 'light' })
  await page.setViewportSize(size)
}

/** Takes a picture of the screen, and checks it with axe. */
export const lookAt = async (page, name) => {
  await screenshot(page, name)
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
  assert.equal(
    serious.map(({ id, nodes }) => `${name} ${id}: ${nodes[0].html}`),
    [],
  )
}
