import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { pageAt } from '@baton/testkit/browser'
import { startServer } from '@baton/testkit/server'
import { root } from '../../lib/steps.mjs'
import { interleaved, memoryOf, row } from '../measure.mjs'

const IDLE_MS = 2000

const bare = `import express from 'express'
const server = express().get('/api/health', (_, response) => response.json({})).listen(0, '127.0.0.1', () => console.log(server.address().port))`

const idle = async (url, child) => {
  assert.ok((await fetch(`${url}/api/health`)).ok)
  await sleep(IDLE_MS)
  const mb = memoryOf(child.pid)
  child.kill()
  await once(child, 'close')
  return { mb }
}

export default async () => {
  const page = await pageAt(await startServer(), '/')
  await page.getByText('Nothing needs you').waitFor()
  const scripts = await page.evaluate(() =>
    performance
      .getEntriesByType('resource')
      .map(({ name }) => name)
      .filter((name) => name.endsWith('.js')),
  )
  const sizes = await Promise.all(
    scripts.map(async (url) => gzipSync(await (await fetch(url)).arrayBuffer()).length),
  )
  row("The first page's JavaScript, gzipped", sizes.reduce((a, b) => a + b) / 1000, {
    unit: 'KB',
  })
  const { baton, express } = await interleaved({
    baton: () => startServer().then(({ url, run }) => idle(url, run.child)),
    express: async () => {
      const child = spawn(process.execPath, ['--input-type=module', '-e', bare], {
        cwd: root,
        env: {},
      })
      return idle(`http://127.0.0.1:${Number(await once(child.stdout, 'data'))}`, child)
    },
  })
  row('Idle memory', baton.mb, {
    beside: 'bare express',
    theirs: express.mb,
    unit: 'MiB',
  })
}
