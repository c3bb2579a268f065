// Simulated time and chance. This replaces the process's clock, its sleeps and its ids, so the
// engine runs as it is, and a seed decides everything.
import crypto from 'node:crypto'
import { syncBuiltinESMExports } from 'node:module'
import timers from 'node:timers/promises'
import { BEGINNING } from '../story.js'

let [nowMs, chanceState, lastId] = [BEGINNING, 0, 0]
/** The one that is due first comes last. */
let sleepers = []

export const now = () => nowMs

export const random = () =>
  (chanceState = (Math.imul(chanceState, 1664525) + 1013904223) >>> 0) / 2 ** 32
export const chance = (odds) => random() < odds
export const upTo = (count) => Math.floor(random() * count)
export const oneOf = (items) => items[upTo(items.length)]

/** Picks a key of `{ key: weight }`. */
export const weighted = (weights) => {
  let left = random() * Object.values(weights).reduce((sum, it) => sum + it, 0)
  return Object.keys(weights).find((key) => (left -= weights[key]) < 0)
}

export const newId = () => `id${++lastId}`

/** An abort ends it early, and is no error. */
export const sleep = (ms, signal) =>
  new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    const wake = () => (signal?.removeEventListener('abort', wake), resolve())
    signal?.addEventListener('abort', wake)
    const atMs = nowMs + ms
    sleepers.splice(sleepers.findLastIndex((it) => it.atMs > atMs) + 1, 0, { atMs, wake })
  })

/** Resolves once all that can happen without time passing has happened. */
export const settle = () => new Promise(setImmediate)

/** Lets `ms` pass, or less if `isOver` comes to hold. */
export const letPass = async (ms, isOver) => {
  const endMs = nowMs + ms
  for (await settle(); !isOver() && sleepers.at(-1)?.atMs <= endMs; await settle()) {
    const { atMs, wake } = sleepers.pop()
    nowMs = atMs
    wake()
  }
  if (!isOver()) nowMs = endMs
}

/** Nothing that sleeps now ever wakes. */
export const downtime = (ms) => {
  sleepers = []
  nowMs += ms
}

export const beginWorld = (seed) => {
  ;[nowMs, lastId, sleepers] = [BEGINNING, 0, []]
  // Neighbouring seeds must not begin alike.
  chanceState = crypto.createHash('sha256').update(String(seed)).digest().readUInt32BE()
}

globalThis.Date = new Proxy(Date, {
  construct: (Real, given) => new Real(...(given.length > 0 ? given : [nowMs])),
  get: (Real, name) => (name === 'now' ? now : Real[name]),
})
timers.setTimeout = (ms, _, options) => sleep(ms, options?.signal)
crypto.randomUUID = newId
syncBuiltinESMExports()
