// The first program in a sandbox. It joins ports inside to the sockets of `network.ts`, and starts the real program.

/** Where the sockets are, inside. `out-PORT` takes the connections to a port, and `in-PORT` brings them. */
export const SOCKETS_FOLDER = '/run/baton'

/** It is run with `node -e`, so that a sandbox needs none of Baton's files. */
const SCRIPT = `
const net = require('node:net')
const [program, ...args] = process.argv.slice(1)
const connect = (address) => net.connect({ ...address, allowHalfOpen: true })
const join = (a, b) => {
  a.on('error', () => b.destroy()).pipe(b)
  b.on('error', () => a.destroy()).pipe(a)
}
// A server that listens on localhost may have either address.
const eitherLoopback = {
  host: 'localhost',
  autoSelectFamily: true,
  autoSelectFamilyAttemptTimeout: 60000,
  lookup: (_name, _options, found) =>
    setImmediate(found, null, [{ address: '127.0.0.1', family: 4 }, { address: '::1', family: 6 }]),
}
const offer = (path, local) => {
  const spare = connect({ path }).on('error', () => {})
  spare.once('readable', () => {
    offer(path, local)
    join(spare, connect(local))
  })
}
for (const name of require('node:fs').readdirSync('${SOCKETS_FOLDER}')) {
  const [direction, port] = name.split('-')
  const [path, local] = ['${SOCKETS_FOLDER}/' + name, { host: '127.0.0.1', port: Number(port) }]
  if (direction === 'in') offer(path, { ...local, ...eitherLoopback })
  else
    net.createServer({ allowHalfOpen: true }, (socket) => join(socket, connect({ path })))
      .on('error', (error) => console.error('The sandbox cannot pass on a port: ' + error.message))
      .listen(local)
}
setImmediate(() =>
  require('node:child_process').spawn(program, args, { stdio: 'inherit' })
    .on('error', (error) => { console.error(error.message); process.exit(127) })
    .on('exit', (code, signal) => process.exit(code ?? 128 + require('node:os').constants.signals[signal])))
`

export const bridgeArgv = (argv: readonly string[]): readonly string[] => [
  process.execPath,
  '-e',
  SCRIPT,
  '--',
  ...argv,
]
