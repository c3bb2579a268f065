import { settingsEtag } from '@baton/shared/internal'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, aTask, connected, failed, refuse, viewOf, visit } from './support/story.js'

const settings = viewOf('agents')
const stored = {
  defaultProvider: null,
  silenceSeconds: 90,
  notify: null,
  budget: { ...aTask().budget, maxCostUsd: 2.5 },
}
const loaded = visit('/agents', answer('getSettings', stored))
const silence = (silenceMinutes) => settings('ChangedSettings', { change: { silenceMinutes } })

test('settings that are not edited go back as they came', () => {
  assert.equal(loaded.and(settings('SubmittedSettings')).request.body, stored)
})

test('the minutes of silence must be a number above zero', () => {
  for (const text of ['', '0', 'soon']) {
    const { page, cmds } = loaded.and(silence(text), settings('SubmittedSettings'))
    assert.equal(
      [page.action, cmds],
      [failed('putSettings', 'The minutes of silence must be a number above 0.'), []],
    )
  }
})

test('"Saved" shows from a success until the next edit', () => {
  const saving = loaded.and(settings('SubmittedSettings'))
  assert.not.ok(saving.and(refuse('putSettings', 'No')).page.settingsSaved)
  const saved = saving.and(answer('putSettings', stored))
  assert.equal([saved.page.settingsSaved, saved.routes], [true, ['listAgents']])
  assert.not.ok(saved.and(silence('2')).page.settingsSaved)
})

test('newer settings join an edit, after a reconnection and after a save that came too late', () => {
  const newer = { ...stored, budget: { ...stored.budget, maxTokens: 5 } }
  const late = [settings('SubmittedSettings'), refuse('putSettings', 'Changed', { status: 412 })]
  for (const steps of [connected, late]) {
    const { request } = loaded.and(
      silence('2'),
      steps,
      answer('getSettings', newer),
      settings('SubmittedSettings'),
    )
    assert.equal(
      [request.body, request.ifMatch],
      [{ ...newer, silenceSeconds: 120 }, settingsEtag(newer)],
    )
  }
})

test.run()
