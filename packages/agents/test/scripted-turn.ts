// Runs a provider against a pretend program, so that a test needs no process.
import { PassThrough } from 'node:stream'

const encode = (line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`

/**
 * The program prints `lines` and exits. Given `reply`, it runs on until it is closed, and prints
 * what `reply` gives for each message that it is sent. Given `mayStay`, it can be kept when that is true.
 */
export const runScripted = async (provider, script) => {
  const { lines = [], reply, exitCode = 0, stderrTail = '', verdict = { allowed: true } } = script
  const seen = { activity: [], sent: [], sessions: [], usages: [], requests: [], calls: [] }
  Object.assign(seen, { models: [], questions: [] })
  const stdout = new PassThrough({ objectMode: true })
  const print = (all) => all.forEach((line) => stdout.writableEnded || stdout.write(encode(line)))
  const program = {
    write: (text) => {
      seen.sent.push(JSON.parse(text))
      print(reply?.(JSON.parse(text)) ?? [])
    },
    endInput: () => undefined,
    onInterrupt: () => undefined,
    close: async () => void ((seen.wasClosed = true), stdout.end()),
    read: async (onStdout) => {
      for await (const line of stdout) await onStdout(line)
      return { program: 'p', exit: { type: 'exited', code: exitCode }, stderrTail }
    },
  }
  let nodes = 0
  const host = {
    signal: new AbortController().signal,
    emit: (activity) => seen.activity.push(activity),
    reportSession: (id) => seen.sessions.push(id),
    reportModel: (...pair) => seen.models.push(pair),
    onSteer: (listener) => script.steers?.forEach(listener),
    askUser: async (questions) => (seen.questions.push(questions), script.answers ?? null),
    reportUsage: (usage) => seen.usages.push(usage),
    requestPermission: async (request) => (seen.requests.push(request), verdict),
    reportGraph: (graph) => seen.calls.push(['graph', graph]),
    startNode: async (start) => (seen.calls.push(['start', start]), ++nodes),
    stopNode: async (stop) => void seen.calls.push(['stop', stop]),
    reportCompletion: async (...report) => void seen.calls.push(['completion', ...report]),
    ...script.host,
  }
  const turn = {
    agent: {
      name: 'a',
      model: null,
      effort: null,
      tools: null,
      disallowedTools: null,
      command: ['p'],
    },
    mcp: { url: 'unused', token: 'unused' },
    cwd: import.meta.dirname,
    instructions: '',
    input: 'Go',
    typed: [],
    images: [],
    preface: '',
    worktree: import.meta.dirname,
    checkout: null,
    sandbox: null,
    session: null,
    forkAt: null,
    turnNumber: 1,
    ...script.turn,
    host,
  }
  print(lines)
  if (!reply) stdout.end()
  const keeper = script.mayStay && {
    noteReady: () => undefined,
    release: () => script.mayStay() && Boolean(stdout.end()),
  }
  const result = await provider.talk(turn, program, keeper)
  const shown = seen.activity.map(({ type, content }) => `${type}: ${content}`)
  return { ...result, ...seen, shown }
}
