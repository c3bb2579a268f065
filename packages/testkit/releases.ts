// Reads a build's public API and stored data, to record a release or to compare with one.
import { readFileSync, readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { runBaton } from './server.js'

export const releasesFolder = fileURLToPath(new URL('../cli/test/releases/', import.meta.url))

export const releases = () =>
  readdirSync(releasesFolder).map((name) => [name, readFileSync(releasesFolder + name, 'utf8')])

const built = (name) => import(new URL(`../../dist/${name}.js`, import.meta.url))

/** Every export, route, command and flag, as one line each. */
export const surface = async () => {
  const names = []
  for (const entry of ['codecs', 'client', 'workflow', 'tsx', 'jsx-runtime'])
    names.push(...Object.keys(await built(entry)).map((name) => `${entry} ${name}`))
  for (const [name, { method, path }] of Object.entries((await built('codecs')).routes))
    names.push(`${name} ${method} ${path}`)
  const help = async (...args) => (await runBaton(['help', ...args])).stdout
  for (const [, command] of (await help()).matchAll(/^ {2}(?!help)([a-z]+)/gm)) {
    const flags = [...(await help(command)).matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)]
    names.push([`baton ${command}`, ...flags.map(([, flag]) => `baton ${command} ${flag}`)])
  }
  return names.flat()
}

const VIEWS = ['', '/history', '/activity', '/phases', '/conversation', '/diff']

/** The server's answers about everything that it has stored. */
export const answersOf = async (server) => {
  const answers = {}
  for (const path of ['/settings', '/rules', '/races', '/schedules', '/search?q=written'])
    answers[path] = await server.ok('GET', path)
  for (const { id, attachments } of await server.all('/tasks')) {
    for (const view of VIEWS)
      answers[`/tasks/${id}${view}`] = await server.ok('GET', `/tasks/${id}${view}`)
    for (const { filename } of attachments) {
      const path = `/tasks/${id}/attachments/${filename}`
      answers[path] = (await server.ok('GET', path)).toString('base64')
    }
  }
  return answers
}
