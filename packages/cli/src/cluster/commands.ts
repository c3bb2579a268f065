import { Option, type Command } from 'commander'
import { command, dataDir, lazyAction, maxAgents, wholeNumber } from '../core/program.js'

const WEEK_SECONDS = 7 * 24 * 3600

const databaseUrl = (): Option =>
  new Option('--database-url <url>', 'keep tasks in this PostgreSQL database').env(
    'BATON_DATABASE_URL',
  )

const temporalAddress = (): Option =>
  new Option(
    '--temporal-address <host:port>',
    "Temporal's address, which carries turns to workers",
  ).env('BATON_TEMPORAL_ADDRESS')

const withTemporalSettings = (base: Command): Command =>
  base
    .addOption(
      new Option('--temporal-namespace <name>', 'its namespace')
        .env('BATON_TEMPORAL_NAMESPACE')
        .default('default'),
    )
    .addOption(
      new Option('--temporal-api-key <key>', 'its API key, which implies TLS').env(
        'BATON_TEMPORAL_API_KEY',
      ),
    )
    .option('--temporal-tls', 'reach it over TLS')
    .option('--temporal-tls-ca <file>', 'the authority that signed its certificate')
    .option('--temporal-tls-cert <file>', 'a client certificate')
    .option('--temporal-tls-key <file>', "that certificate's key")

export const withClusterOptions = (serve: Command): Command =>
  withTemporalSettings(serve.addOption(databaseUrl()).addOption(temporalAddress())).option(
    '--heartbeat-seconds <number>',
    'how long a worker may be silent before its turn moves',
    wholeNumber(2, 3600),
    10,
  )

export const addClusterCommands = (): void => {
  const worker = command(
    'worker',
    "Run other machines' turns here, with BATON_TOKEN",
    '--server http://baton-1:4870 --temporal-address temporal:7233',
  )
    .addOption(
      new Option('--server <urls...>', 'the servers, any one of which will do')
        .env('BATON_URL')
        .makeOptionMandatory(),
    )
    .addOption(temporalAddress().makeOptionMandatory())
  withTemporalSettings(worker)
    .option(
      '--name <name>',
      'a name that no other worker has (default: from the host and the folder)',
    )
    .option('--providers <names...>', 'take only these (default: all that this machine has)')
    .addOption(maxAgents())
    .option(
      '--snapshot-seconds <number>',
      'how often a running turn sends its files',
      wholeNumber(1, WEEK_SECONDS),
      30,
    )
    .option(
      '--drain-seconds <number>',
      'how long its turns may go on after SIGTERM',
      wholeNumber(1, WEEK_SECONDS),
      600,
    )
    .addOption(dataDir())
    .action(lazyAction(async () => (await import('./worker.js')).worker))

  command(
    'migrate',
    "Copy the data folder's store into PostgreSQL, and verify the copy",
    '--database-url postgres://db/baton',
  )
    .addOption(databaseUrl().makeOptionMandatory())
    .addOption(dataDir())
    .option('--json', 'print { tasks, facts, events }')
    .action(lazyAction(async () => (await import('./migrate.js')).migrate))
}
