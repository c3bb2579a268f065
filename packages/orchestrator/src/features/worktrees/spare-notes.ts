// Each spare has a note in the data folder until it is a task's or is gone, so that a crash loses track of none.
import { randomBytes } from 'node:crypto'
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { removeRunFolder } from '@baton/git'
import { slugOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { neverAborted } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'

const notesFolder = ({ server }: Ports<'server'>): string => join(server.dataDir, 'spares')

const noteOf = (ports: Ports<'server'>, spare: string): string =>
  join(notesFolder(ports), basename(spare))

/** A task keeps this path, since what a setup makes often has the path in it. */
export const newSparePath = ({ server }: Ports<'server'>, repo: string): string => {
  const name = `${slugOf(basename(repo)) || 'repo'}-s${randomBytes(4).toString('hex')}`
  return join(server.dataDir, 'worktrees', name)
}

export const isNamedAsSpare = (name: string): boolean => /-s[\da-f]{8}$/.test(name)

/** `taskId` is the task that is about to take it. */
export const noteSpare = (ports: Ports<'server'>, path: string, taskId = ''): void => {
  mkdirSync(notesFolder(ports), { recursive: true })
  writeFileSync(noteOf(ports, path), taskId, { flush: true })
}

export const notedSpares = (ports: Ports<'server'>): readonly string[] =>
  E.getOrElse((): string[] => [])(E.tryCatch(() => readdirSync(notesFolder(ports)), String))
    .filter(isNamedAsSpare)
    .map((name) => join(ports.server.dataDir, 'worktrees', name))

/** Removes the note, and the folder too unless a task has it on record. */
export const settleSpare = async (
  ports: Ports<'server' | 'tasks'>,
  path: string,
): Promise<void> => {
  const note = noteOf(ports, path)
  const taskId = await readFile(note, 'utf8').catch(() => null)
  if (taskId === null) return
  const task = taskId ? await ports.tasks.read(taskId)() : null
  if (task && E.isLeft(task) && task.left.kind !== 'not_found') throw new Error(task.left.detail)
  const isTaken =
    task && E.isRight(task) && basename(task.right.worktree?.path ?? '') === basename(path)
  const removed = isTaken ? null : await removeRunFolder(path, neverAborted)()
  if (removed && E.isLeft(removed)) throw new Error(removed.left.detail)
  await rm(note, { force: true })
}

/** For a Baton that keeps no spares: removes those that a crash has left, and gives their paths. */
export const cleanLeftSpares = async (
  ports: Ports<'server' | 'tasks'>,
  dryRun: boolean,
): Promise<readonly string[]> => {
  const noted = notedSpares(ports)
  const notes = await Promise.all(noted.map((path) => readFile(noteOf(ports, path), 'utf8')))
  if (!dryRun) for (const path of noted) await settleSpare(ports, path)
  return noted.filter((_, index) => notes[index] === '')
}
