/** How git opens a conflict in a file. Baton's merges label each part with a commit's id. */
export const CONFLICT_MARKER = '^<<<<<<< [0-9a-f]{40}'

/** For the agent that gets a merge's conflicts. `what` names the work that was merged in. */
export const conflictPrompt = (what: string, files: readonly string[]): string =>
  `Baton has merged ${what} into your working folder, and these files conflict:

${files.map((file) => `- ${file}`).join('\n')}

In each conflict, the part after <<<<<<< was already here, and the part after ======= came with the merge. Keep the intent of both, and remove the markers. A file without markers is binary, or one side deleted or moved it: check that the right version is there. Change nothing else, and do not commit.`
