const MIB = 1024 * 1024

export const limits = {
  requestBytes: 8 * MIB,
  importBytes: 256 * MIB,
  jsonDepth: 500,
  /** A body may hold this many values, and one more for every `bytesPerJsonValue` of its size. */
  jsonValues: 1_000_000,
  bytesPerJsonValue: 10,
  /** What one run of a program stores of its activity: this much of the beginning, and of the end. */
  activity: {
    first: { bytes: 88 * MIB, events: 1_000_000 },
    last: { bytes: 8 * MIB, events: 50_000 },
  },
  promptBytes: 4 * MIB,
  /** Linux takes at most 128 KiB in one argument. */
  argumentBytes: 120 * 1024,
  /** Codex's own limit on a prompt. */
  codexPromptChars: MIB,
  attachmentBytes: 25 * MIB,
  outputBytes: 4 * MIB,
  taskBytes: 64 * MIB,
  nestedHandoffs: 8,
  handoffs: 100,
  agentsAtOnce: 4,
  workflowSteps: 1000,
  pageItems: 1000,
} as const

export const mebibytes = (bytes: number): string => `${bytes / MIB} MiB`
