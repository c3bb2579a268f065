import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { connect, createSecureServer } from 'node:http2'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { read, tempFolder } from '@baton/testkit/scratch'
import { afterTest, runBaton, serverSuite } from '@baton/testkit/server'
import { startCluster } from '@baton/testkit/cluster'

const test = serverSuite('Temporal over TLS')

const folder = tempFolder()

const certify = (name, ...flags) =>
  execFileSync(
    'openssl',
    [
      ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' '),
      ...['-subj', `/CN=${name}`, '-out', `${name}.crt`, '-keyout', `${name}.key`, ...flags],
    ],
    { cwd: folder, stdio: 'pipe' },
  )

/** The development server has no TLS. This stands in front of it, and asks for a client certificate. */
const startGateway = async (address, onCall) => {
  certify('authority')
  const signed = [
    '-CA',
    'authority.crt',
    '-CAkey',
    'authority.key',
    '-addext',
    'basicConstraints=CA:FALSE',
  ]
  certify('gateway', ...signed, '-addext', 'subjectAltName=DNS:localhost')
  certify('client', ...signed)
  const [ca, cert, key] = ['authority.crt', 'gateway.crt', 'gateway.key'].map((it) =>
    read(folder, it),
  )
  const behind = connect(`http://${address}`).on('error', () => {})
  const gateway = createSecureServer({ ca, cert, key, requestCert: true })
  gateway.on('stream', (near, headers) => {
    onCall(headers)
    const far = behind.request({ ...headers, ':scheme': 'http' }).on('error', () => {})
    let trailers = {}
    near
      .on('error', () => {})
      .on('close', () => far.close())
      .pipe(far)
    near.on('wantTrailers', () => near.sendTrailers(trailers))
    far.on('trailers', (it) => (trailers = it))
    far.on('response', (reply) => {
      if (near.destroyed) return
      const isWhole = 'grpc-status' in reply
      near.respond(reply, { endStream: isWhole, waitForTrailers: !isWhole })
      if (!isWhole) far.pipe(near)
    })
  })
  await once(gateway.listen(0, '127.0.0.1'), 'listening')
  afterTest(() => (behind.destroy(), void gateway.close()))
  return `localhost:${gateway.address().port}`
}

test('a server and a worker show their certificate and key, and trust only the authority that is named', async () => {
  const keys = new Set()
  const [authority, identity] = [
    ['--temporal-tls-ca', join(folder, 'authority.crt')],
    [
      '--temporal-tls-cert',
      join(folder, 'client.crt'),
      '--temporal-tls-key',
      join(folder, 'client.key'),
    ],
  ]
  let gateway
  const reach = async (address) => {
    gateway = [
      '--temporal-address',
      await startGateway(address, ({ authorization }) => keys.add(authorization)),
    ]
    return [...gateway, ...authority, ...identity, '--temporal-api-key', 'dummy']
  }
  const {
    servers: [server],
    addWorker,
  } = await startCluster({ agents: { quick: ({ done }) => done() }, servers: 1, reach })
  await addWorker('far')
  const { agentChain } = await server.reach(await server.start('quick'), 'completed')
  assert.equal([agentChain[0].ranOn, [...keys]], ['far', ['Bearer dummy']])

  const env = { ...server.env, BATON_DATABASE_URL: '' }
  for (const [flags, cause] of [
    [identity, /Cannot reach Temporal.*certificate/],
    [authority, /Cannot reach Temporal/],
    [['--temporal-tls-ca', 'absent.crt'], /--temporal-tls-ca.*absent\.crt/],
  ]) {
    const { code, stderr } = await runBaton(
      ['serve', '--data-dir', tempFolder(), ...gateway, ...flags],
      { env },
    )
    assert.equal([code > 0, stderr.trim().split('\n').length], [true, 1], stderr)
    assert.match(stderr, cause)
  }
})

test.run()
