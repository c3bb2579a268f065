// A repository with one branch. A commit is a list of pieces of work, and a snapshot has only its task's own.
import { chance, newId, weighted } from './clock.js'

const has = (work, kind) => work.some((piece) => piece.startsWith(kind))

/** `left` and `right` each pass the check, and fail it together. Two `clash`es conflict. */
export const newPiece = () =>
  `${weighted({ good: 14, bad: 1, left: 2, right: 2, clash: 2 })} ${newId()}`

export const repaired = (work) => work.filter((piece) => piece.startsWith('good'))

export const createRepository = (changed) => {
  const commits = new Map()
  const commit = (work) => {
    const id = (commits.size + 1).toString(16).padStart(40, '0')
    commits.set(id, work)
    return id
  }
  const repo = {
    commit,
    workIn: (id) => commits.get(id) ?? [],
    tip: commit([]),
    /** The commits on which the check has really passed. */
    passed: new Set(),
    /** Each move of the branch by Baton. */
    moves: [],

    lacks: (parent, snapshot) =>
      repo.workIn(snapshot).filter((piece) => !repo.workIn(parent).includes(piece)),

    /** Gives the commit with the snapshot's work on top of `parent`. It throws a refusal, as git does. */
    merge: (parent, snapshot) => {
      const [theirs, own] = [repo.workIn(parent), repo.lacks(parent, snapshot)]
      const refusal = (reason) => ({ kind: 'conflict', reason, detail: reason, files: ['file'] })
      if (own.length === 0) throw refusal('nothing_new')
      if (has(theirs, 'clash') && has(own, 'clash')) throw refusal('conflict')
      return commit([...theirs, ...own])
    },

    check: (id) => {
      const work = repo.workIn(id)
      const passes = !has(work, 'bad') && !(has(work, 'left') && has(work, 'right'))
      if (passes) repo.passed.add(id)
      return passes
    },

    /** Compare and swap. A move that was made before a crash counts as made. */
    move: ({ parent, commit: id }, cause) => {
      if (repo.moves.some((it) => it.commit === id)) return
      if (repo.tip !== parent) throw { kind: 'conflict', reason: 'overtaken', detail: 'Overtaken.' }
      repo.moves.push({ ...cause, commit: id, dropped: repo.lacks(id, parent) })
      repo.tip = id
      changed()
    },

    /** The user commits, and may break the branch or mend it. */
    commitByHand: () => {
      const work = repo.workIn(repo.tip)
      repo.tip = commit(chance(0.5) ? repaired(work) : [...work, newPiece()])
      changed()
    },
  }
  return repo
}
