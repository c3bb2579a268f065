// The lines that Claude Code prints and saves, for its unit tests.
import { tempFolder, writeFiles } from '@baton/testkit/scratch'
import { claudeCode } from '../src/providers/claude/claude-code.js'
import { runScripted } from './scripted-turn.js'

export const SESSION = '00000000-0000-4000-8000-000000000001'

/** A folder, and a home in which the conversations of that folder can be saved. */
export const newPlace = () => {
  const [cwd, HOME] = [tempFolder(), tempFolder()]
  const folder = `.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}`
  const save = (lines, id = SESSION) => {
    const texts = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line)))
    writeFiles(HOME, { [`${folder}/${id}.jsonl`]: `${texts.join('\n')}\n` })
  }
  return { cwd, worktree: cwd, env: { HOME }, save }
}

export const run = (lines, { turn, ...more } = {}) =>
  runScripted(claudeCode, { lines, ...more, turn: { ...newPlace(), ...turn } })

export const text = (words) => ({ type: 'text', text: words })
export const says = (content, more = {}) => ({ type: 'assistant', message: { content, ...more } })
export const uses = (name, input = {}, id = 'call') => ({ type: 'tool_use', id, name, input })
export const result = (more = {}) => ({ type: 'result', subtype: 'success', ...more })
export const system = (subtype, more = {}) => ({ type: 'system', subtype, ...more })

export const gives = (content, output, more = {}) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: 'call', content, ...more }] },
  tool_use_result: output,
})

export const responds = ({ request_id }, response) => ({
  type: 'control_response',
  response: { request_id, response },
})
