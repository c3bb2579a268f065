import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { saveAgent, writeAtomically } from '@baton/agents'
import { commitAllFiles, expandPath, initRepository } from '@baton/git'
import { neverAborted } from '@baton/orchestrator'
import { findOnPath } from '@baton/process'
import { createClient, type Client, type RequestOf, type Routes } from '@baton/shared'
import { makeFolder } from '../core/data-folder.js'
import { inDist } from '../core/installation.js'
import { printStatus } from '../core/terminal.js'
import { serve, type ServeOptions } from '../serve.js'
import { sampleFiles, sampleTask } from './sample.js'
import { orThrow } from './or-throw.js'
import { playShopStory } from './shop-story.js'
import { shopFiles } from './shop.js'
import { quoted } from '../core/words.js'

interface Sample {
  readonly files: Readonly<Record<string, string>>
  readonly message: string
  readonly config: object
  /** What each of its agents does. */
  readonly scripts: Readonly<Record<string, string>>
}

const scripts = {
  planner: 'asks one question, then submits a plan',
  developer: 'fixes split.js, runs the test and hands off to the reviewer',
  reviewer: 'reads the diff and runs the test',
  'help-desk': 'chats about an order, with three agents of its own',
}

const bill: Sample = {
  files: sampleFiles,
  message: 'Split a bill',
  config: { check: 'node --test', dev: 'node serve.js' },
  scripts,
}

const shop: Sample = {
  files: shopFiles,
  message: 'Format a price',
  config: { check: 'node --test', tests: ['*.test.js'] },
  scripts: {
    shopkeeper: 'renames a function or adds a receipt, and repairs what cannot land',
    apprentice: 'does small jobs, some of them badly',
  },
}

const createSample = async (repo: string, { files, message }: Sample): Promise<void> => {
  await makeFolder(repo)
  for (const [name, text] of Object.entries(files)) await writeAtomically(join(repo, name), text)
  orThrow(await initRepository(repo, neverAborted)())
  // The agent files hold this installation's paths, so each start rewrites them and git ignores them.
  await writeAtomically(join(repo, '.git', 'info', 'exclude'), '/.baton/\n')
  orThrow(await commitAllFiles(repo, message, neverAborted)())
}

const writeAgents = async (repo: string, { config, scripts }: Sample): Promise<void> => {
  const folder = join(repo, '.baton')
  await writeAtomically(join(folder, 'config.json'), JSON.stringify(config))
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
const addFirstTasks = async ({ call }: Client): Promise<void> => {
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

const commandsToTry = (dataDir: string): string => {
  const baton = findOnPath('baton', process.env) ? 'baton' : `node ${quoted(process.argv[1] ?? '')}`
  return [
    "Once the shop's tasks have landed, you can ask the record from another terminal:",
    `  export BATON_DATA_DIR=${quoted(dataDir)}`,
    `  ${baton} why ${quoted(join(dataDir, 'shop/receipt.js:4'))}`,
    `  ${baton} search discount`,
    `  ${baton} replays`,
  ].join('\n')
}

export const demo = async (options: ServeOptions): Promise<number> => {
  const dataDir = options.dataDir
    ? expandPath(options.dataDir)
    : await mkdtemp(join(tmpdir(), 'baton-demo-'))
  const [repo, shopRepo] = [join(dataDir, 'split-bill'), join(dataDir, 'shop')]
  const prepareDemo = async (baseUrl: string, token: string): Promise<void> => {
    const client = createClient({ baseUrl, token })
    await addFirstTasks(client)
    printStatus(commandsToTry(dataDir))
    // The user may stop the demo, or take one of these tasks elsewhere, and the story then simply ends.
    playShopStory(client, shopRepo).catch(() => undefined)
  }
  try {
    for (const [path, sample] of [
      [repo, bill],
      [shopRepo, shop],
    ] as const) {
      if (!existsSync(path)) await createSample(path, sample)
      await writeAgents(path, sample)
    }
    return await serve({ ...options, dataDir, repo, prepareDemo })
  } finally {
    if (!options.dataDir) await rm(dataDir, { recursive: true, force: true })
  }
}
