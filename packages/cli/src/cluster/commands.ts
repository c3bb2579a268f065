import { Option, type Command } from 'commander'
import { command, dataDir, lazyAction, maxAgents, wholeNumber } from '../core/program.js'

const upToAWeek = wholeNumber(1, 7 * 24 * 3600)

const databaseUrl = (): Option =>
  new Option('--database-url <url>', 'keep tasks in this PostgreSQL database').env(
    'BATON_DATABASE_URL',
  )

const temporalAddress = (): Option => {
  const help = "Temporal's address, which carries turns to workers"
  return new Option('--temporal-address <host:port>', help).env('BATON_TEMPORAL_ADDRESS')
}

const namespace = new Option('--temporal-namespace <name>', 'its namespace')
const apiKey = new Option('--temporal-api-key <key>', 'its API key, which implies TLS')

const withTemporalSettings = (base: Command): Command =>
  base
    .addOption(namespace.env('BATON_TEMPORAL_NAMESPACE').default('default'))
    .addOption(apiKey.env('BATON_TEMPORAL_API_KEY'))
    .option('--temporal-tls', 'reach it over TLS')
    .option('--temporal-tls-ca <file>', 'the authority that signed its certificate')
    .option('--temporal-tls-cert <file>', 'a client certificate')
    .option('--temporal-tls-key <file>', "that certificate's key")

export const withClusterOptions = (serve: Command): Command => {
  const heartbeatHelp = 'how long a worker may be silent before its turn moves'
  withTemporalSettings(serve.addOption(databaseUrl()).addOption(temporalAddress()))
  return serve.option('--heartbeat-seconds <number>', heartbeatHelp, wholeNumber(2, 3600), 10)
}

export const addClusterCommands = (): void => {
  const servers = new Option('--server <urls...>', 'the servers, any one of which will do')
  const nameHelp = 'a name that no other worker has (default: from the host and the folder)'
  const snapshotHelp = 'how often a running turn sends its files'
  const drainHelp = 'how long its turns may go on after SIGTERM'
  const worker = command('worker', '--server http://baton-1:4870 --temporal-address temporal:7233')
    .description("Run other machines' turns here, with BATON_TOKEN")
    .addOption(servers.env('BATON_URL').makeOptionMandatory())
    .addOption(temporalAddress().makeOptionMandatory())
  withTemporalSettings(worker)
    .option('--name <name>', nameHelp)
    .option('--providers <names...>', 'take only these (default: all that this machine has)')
    .addOption(maxAgents())
    .option('--snapshot-seconds <number>', snapshotHelp, upToAWeek, 30)
    .option('--drain-seconds <number>', drainHelp, upToAWeek, 600)
    .addOption(dataDir())
    .action(lazyAction(async () => (await import('./worker.js')).worker))

  command('migrate', '--database-url postgres://db/baton')
    .description("Copy the data folder's store into PostgreSQL, and verify the copy")
    .addOption(databaseUrl().makeOptionMandatory())
    .addOption(dataDir())
    .option('--json', 'print { tasks, facts, events }')
    .action(lazyAction(async () => (await import('./migrate.js')).migrate))
}
