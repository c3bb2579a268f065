import { transformSync } from 'esbuild'
import * as tsx from '../tsx/src/index.js'
import { toDocument, toMarkdown } from '../tsx/src/internal.js'
import { Fragment, jsxDEV } from '../tsx/src/jsx-runtime.js'

const { defineTask, defineTeam, defineWorker } = tsx

export const refs = {
  scan: defineTask('Scan'),
  report: defineTask('Report'),
  licences: defineWorker('licences', tsx.AgentType.Explore),
  tester: defineWorker('tester', tsx.AgentType.GeneralPurpose, tsx.Model.Haiku),
  auditors: defineTeam('auditors'),
}

/** The IR of a piece of JSX, written at the start of /team.tsx. `values` are in its scope. */
export const documentOf = (source, values = {}) => {
  const options = { loader: 'tsx', jsx: 'automatic', jsxDev: true, sourcefile: 'team.tsx' }
  const { code } = transformSync(source, options)
  const scope = { ...tsx, ...refs, ...values, jsxDEV, Fragment }
  const body = code
    .replace(/^import .*\n/m, '')
    .replaceAll('/* @__PURE__ */', '')
    .trim()
  return toDocument(() =>
    new Function(...Object.keys(scope), `return ${body}`)(...Object.values(scope)),
  )
}

/** The Markdown of a piece of JSX. Throws when it does not compile. */
export const compile = (source, target = 'teammate', values = {}) => {
  const markdown = toMarkdown(documentOf(source, values), target, 'team')
  if (markdown.left) throw new Error(markdown.left)
  return markdown.right.text
}

/** Runs the JavaScript in compiled Markdown, and gives each call as `[tool, input]`. */
export const callsIn = (markdown) => {
  const calls = []
  const tools = ['Agent', 'SendMessage', 'Task', 'TaskCreate', 'TaskUpdate', 'Teammate']
  for (const [, code] of markdown.matchAll(/^```javascript\n([^]*?)\n```$/gm))
    new Function(...tools, code)(...tools.map((tool) => (input) => calls.push([tool, input])))
  return calls
}

export const TARGETS = ['teammate', 'claude-code']

export const headings = (markdown) => markdown.match(/^#+ .*/gm)
