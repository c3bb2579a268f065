// Holds one shell's pseudo-terminal for the server, and exchanges a message a line with it.
// It is a process of its own because every child of the process that opens a terminal inherits it,
// and an agent that had it could type commands outside its sandbox.
import { createInterface } from 'node:readline'
import { decodeJson, ToShell, type FromShell } from '@baton/shared/internal'
import { spawn } from '@lydell/node-pty'
import * as E from 'fp-ts/lib/Either.js'

const [shell = '/bin/sh'] = process.argv.slice(2)
const terminal = spawn(shell, [], {
  name: 'xterm-256color',
  env: { ...process.env, COLORTERM: 'truecolor' },
})

const lineOf = (message: FromShell): string => `${JSON.stringify(message)}\n`

terminal.onData(
  (data) => process.stdout.write(lineOf({ type: 'output', data })) || terminal.pause(),
)
process.stdout.on('drain', () => terminal.resume())

terminal.onExit(({ exitCode, signal }) => {
  const code = signal ? 128 + signal : exitCode
  process.stdout.write(lineOf({ type: 'exit', code }), () => process.exit())
})

/** It throws once the shell has closed its terminal, and the exit is about to be told. */
const obey = (message: ToShell): void =>
  message.type === 'input'
    ? terminal.write(message.data)
    : terminal.resize(message.cols, message.rows)

createInterface({ input: process.stdin })
  .on('line', (line) => E.flatMap(decodeJson(ToShell, line, 'the line'), E.tryCatchK(obey, String)))
  // The server has gone. The shell gets a hangup when this process ends.
  .on('close', () => process.kill(process.pid, 'SIGTERM'))
