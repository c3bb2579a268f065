import { tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { demandsSandbox } from '../src/features/repositories/config.js'

const demands = (text) => demandsSandbox(writeFiles(tempFolder(), { '.baton/config.json': text }))

test("a mistake in the settings does not lift a repository's demand for a sandbox", async () => {
  for (const text of [
    '\ufeff{\r\n"sandbox": { "always": true }\r\n}\r\n',
    '{ "sandbox": { "always": true }, "maxRounds": 0 }',
    '{ "sandbox": { "always": true, "hosts": ["https://example.com"] } }',
    '{ "sandbox": { "always": true }, }',
    '{ "sandbox": { "always": "true" } }',
    '{ "sandbox": true }',
    '{ "sandbox": { "allways": true } }',
  ])
    assert.ok(await demands(text), text)
  for (const text of [
    '',
    '{ "maxRounds": 0 }',
    '{ "sandbox": null }',
    '{ "sandbox": { "hosts": 1 } }',
    '{ "sandbox": { "always": false } }',
    '{ "sandbox": { "always": false }, }',
  ])
    assert.not(await demands(text), text)
  assert.not(await demandsSandbox(tempFolder()))
})

test.run()
