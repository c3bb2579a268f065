import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { saveAgent, writeAtomically } from '@baton/agents'
import { expandPath, git, ownIdentity } from '@baton/orchestrator'
import { createClient } from '@baton/shared'
import { makeFolder } from '../data-folder.js'
import { inDist } from '../installation.js'
import { serve, type ServeOptions } from '../serve.js'
import { tell } from '../terminal.js'
import { sampleFiles, sampleTask } from './sample.js'
import { accepted } from '../tasks/session.js'

const scripts: Readonly<Record<string, string>> = {
  planner: 'asks one question, then submits a plan',
  developer: 'fixes split.js, runs the test and hands off to the reviewer',
  reviewer: 'reads the diff and runs the test',
  'help-desk': 'chats about an order, with three agents of its own',
}

const createSample = async (repo: string): Promise<void> => {
  await makeFolder(repo)
  for (const [name, text] of Object.entries(sampleFiles))
    await writeAtomically(join(repo, name), text)
  await git(repo, ['init', '--quiet', '--initial-branch=main'])
  // The agents' files name this installation, so they are rewritten at each start and not committed.
  await writeAtomically(join(repo, '.git', 'info', 'exclude'), '/.baton/\n')
  await git(repo, ['add', '--all'])
  await git(repo, ['commit', '--quiet', '--no-gpg-sign', '-m', 'Split a bill'], ownIdentity)
}

const writeAgents = async (repo: string): Promise<void> => {
  await writeAtomically(
    join(repo, '.baton', 'config.json'),
    JSON.stringify({ check: 'node --test' }),
  )
  for (const [name, job] of Object.entries(scripts))
    await saveAgent(join(repo, '.baton', 'agents', `${name}.md`), {
      name,
      description: `A script that ${job}. No model is involved.`,
      instructions: '',
      ...(name === 'help-desk'
        ? { provider: 'event-stream', command: [process.execPath, inDist('help-desk.js')] }
        : { provider: 'command', command: [process.execPath, inDist('demo-agent.js'), name] }),
      model: null,
      tools: null,
      disallowedTools: null,
      fallback: null,
    })
}

/** The keys keep a demo that is started again on its folder from adding them twice. */
const addFirstTasks = async (baseUrl: string, token: string): Promise<void> => {
  const { call } = createClient({ baseUrl, token })
  const body = { description: 'Chat', isChat: true, agentName: 'help-desk' }
  const { id } = await accepted(call('createTask', { body, idempotencyKey: 'demo chat' }))
  const message = { text: 'Where is my order?' }
  await accepted(
    call('sendMessage', { params: { id }, body: message, idempotencyKey: `demo ${id}` }),
  )
  await accepted(
    call('createTask', { body: { description: sampleTask }, idempotencyKey: 'demo task' }),
  )
  const loop = { description: 'Ralph: keep going until the tests pass and the review is clean' }
  const ralph = await accepted(call('createTask', { body: loop, idempotencyKey: 'demo ralph' }))
  await accepted(
    call('startTask', {
      params: { id: ralph.id },
      body: { workflow: 'ralph' },
      idempotencyKey: `demo ${ralph.id}`,
    }),
  )
  tell('This is a demo. Its agents are scripts, and no model is involved.')
}

export const demo = async (options: ServeOptions): Promise<number> => {
  const dataDir = options.dataDir
    ? expandPath(options.dataDir)
    : await mkdtemp(join(tmpdir(), 'baton-demo-'))
  const repo = join(dataDir, 'split-bill')
  try {
    if (!existsSync(repo)) await createSample(repo)
    await writeAgents(repo)
    return await serve({ ...options, dataDir, repo }, { prepare: addFirstTasks })
  } finally {
    if (!options.dataDir) await rm(dataDir, { recursive: true, force: true })
  }
}
