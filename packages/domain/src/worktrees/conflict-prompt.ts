/** How git opens a conflict in a file. Baton's merges label each part with a commit's id. */
export const CONFLICT_MARKER = '^<<<<<<< [0-9a-f]{40}'

const listConflicts = (what: string, files: readonly string[]): string =>
  `Baton has merged ${what} into your working folder, and these files conflict:

${files.map((file) => `- ${file}`).join('\n')}

In each conflict, the part after <<<<<<< was already here, and the part after ======= came with the merge. Keep the intent of both, and remove the markers. A file without markers is binary, or one side deleted or moved it: check that the right version is there.`

/** For the agent that gets the conflicts of parallel work. `what` names the work that was merged in. */
export const conflictPrompt = (what: string, files: readonly string[]): string =>
  `${listConflicts(what, files)} Change nothing else, and do not commit.`

/** For the agent that gets a merge of the base branch, which git has in progress. */
export const mergePrompt = (branch: string, files: readonly string[]): string =>
  `${listConflicts(`the branch ${branch}`, files)}

The paths are from the top of the repository. The merge is in progress, so git status shows it. Run git add, or git rm, on each file when you have resolved it. Change nothing else, and do not abort the merge. You need not commit. If you cannot decide a conflict, report that you are blocked.`
