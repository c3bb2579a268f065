import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { saveAgent, writeAtomically } from '@baton/agents'
import { commitAllFiles, expandPath, initRepository } from '@baton/git'
import { neverAborted } from '@baton/orchestrator'
import { createClient, type RequestOf, type Routes } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { makeFolder } from '../core/data-folder.js'
import { inDist } from '../core/installation.js'
import { printStatus } from '../core/terminal.js'
import { serve, type ServeOptions } from '../serve.js'
import { sampleFiles, sampleTask } from './sample.js'

const scripts: Readonly<Record<string, string>> = {
  planner: 'asks one question, then submits a plan',
  developer: 'fixes split.js, runs the test and hands off to the reviewer',
  reviewer: 'reads the diff and runs the test',
  'help-desk': 'chats about an order, with three agents of its own',
}

/** What the demo asks of git and of the server is fixed, so a refusal is a bug. */
const orThrow = <A>(result: E.Either<{ detail: string }, A>): A => {
  if (E.isLeft(result)) throw new Error(result.left.detail)
  return result.right
}

const createSample = async (repo: string): Promise<void> => {
  await makeFolder(repo)
  for (const [name, text] of Object.entries(sampleFiles))
    await writeAtomically(join(repo, name), text)
  orThrow(await initRepository(repo, neverAborted)())
  // The agent files hold this installation's paths, so each start rewrites them and git ignores them.
  await writeAtomically(join(repo, '.git', 'info', 'exclude'), '/.baton/\n')
  orThrow(await commitAllFiles(repo, 'Split a bill', neverAborted)())
}

const writeAgents = async (repo: string): Promise<void> => {
  const folder = join(repo, '.baton')
  await writeAtomically(
    join(folder, 'config.json'),
    JSON.stringify({ check: 'node --test', dev: 'node serve.js' }),
  )
  for (const [name, job] of Object.entries(scripts))
    await saveAgent(join(folder, 'agents', `${name}.md`), {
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

type ToTask = RequestOf<Routes['getTask']>

/** The idempotency keys stop a demo that is restarted on its folder from adding the tasks twice. */
const addFirstTasks = async (baseUrl: string, token: string): Promise<void> => {
  const { call } = createClient({ baseUrl, token })
  const create = async (name: string, body: { description: string }): Promise<ToTask> => {
    const { id } = orThrow(await call('createTask', { body, idempotencyKey: `demo ${name}` }))
    return { params: { id }, idempotencyKey: `demo ${id}` }
  }
  const chat = { description: 'Chat', isChat: true, agentName: 'help-desk' }
  const toChat = await create('chat', chat)
  orThrow(await call('sendMessage', { ...toChat, body: { text: 'Where is my order?' } }))
  await create('task', { description: sampleTask })
  const loop = { description: 'Ralph: keep going until the tests pass and the review is clean' }
  const toLoop = await create('ralph', loop)
  orThrow(await call('startTask', { ...toLoop, body: { workflow: 'ralph' } }))
  printStatus('This is a demo. Its agents are scripts, and no model is involved.')
}

export const demo = async (options: ServeOptions): Promise<number> => {
  const dataDir = options.dataDir
    ? expandPath(options.dataDir)
    : await mkdtemp(join(tmpdir(), 'baton-demo-'))
  const repo = join(dataDir, 'split-bill')
  try {
    if (!existsSync(repo)) await createSample(repo)
    await writeAgents(repo)
    return await serve({ ...options, dataDir, repo, prepareDemo: addFirstTasks })
  } finally {
    if (!options.dataDir) await rm(dataDir, { recursive: true, force: true })
  }
}
