import type { HistoryEvent } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { budgetText } from '../budgets/budget-fields.js'
import { statusLabel } from '../tasks/status.js'

const decisions: Readonly<Record<string, string>> = {
  once: 'Allowed',
  task: 'Allowed for this task',
  repo: 'Allowed in this repository',
  deny: 'Denied',
}

/** The text of a timeline row: what happened, and an optional detail. */
export type RowText = readonly [what: string, detail?: string]

type Describe = (data: HistoryEvent['data']) => RowText

const statusText: Describe = ({ to, reason }) => ['Status', statusLabel(to ?? '', reason)]

const commitText: Describe = ({ branch, remote, commit }) => [
  branch ? `Merged into ${branch}` : `Pushed to ${remote}`,
  commit?.slice(0, 8),
]

const byType: Readonly<Record<string, Describe>> = {
  planning_completed: () => ['Plan submitted'],
  plan_edited: () => ['You set the plan'],
  status_changed: statusText,
  waiting_changed: statusText,
  questions_asked: ({ text }) => ['Asked', text],
  answers_submitted: ({ text }) => ['You answered', text],
  message_sent: ({ text, steers, automatic }) => [
    automatic
      ? 'Baton wrote to the agent'
      : steers
        ? `You wrote to handoff ${steers}`
        : 'You wrote',
    text,
  ],
  message_delivered: () => ['Your message joined the running turn'],
  message_edited: ({ text }) => ['You edited a waiting message', text],
  messages_withdrawn: () => ['You took back a waiting message'],
  turn_interrupted: () => ['You interrupted the turn'],
  model_chosen: ({ provider, model, effort }) => [
    'You picked',
    [provider, model ?? 'the default model', effort && `${effort} effort`]
      .filter(Boolean)
      .join(' · '),
  ],
  rewound: ({ handoffIndex }) => [`You rewound to before handoff ${handoffIndex}`],
  rewind_undone: () => ['You undid the rewind'],
  edited_by_hand: ({ files, count }) => [`${plural(Number(count), 'file')} edited by hand`, files],
  task_adopted: ({ provider }) => ['Adopted from the terminal', provider],
  terminal_attached: () => ['Opened in the terminal'],
  terminal_detached: () => ['Back from the terminal'],
  completion_report_submitted: ({ status }) => [`Reported ${status}`],
  permission_requested: ({ tool, detail }) => [`Asked to use ${tool}`, detail],
  permission_decided: ({ decision, by, detail, reason, rule }) => [
    `${decisions[decision ?? '']}${by === 'user' ? '' : ` (${by})`}`,
    [detail, rule, reason].filter(Boolean).join(' · '),
  ],
  task_forked: ({ fromIndex }) => [`Forked here, at handoff ${fromIndex}`],
  merged: commitText,
  pushed: commitText,
  workflow_started: ({ workflow }) => ['Workflow started', workflow],
  workflow_signal: ({ types, text }) => [`Signal ${types}`, text],
  turn_repeated: ({ reason }) => [
    reason === 'restart' ? 'Turn restarted' : 'Conversation rebuilt from the record',
  ],
  unattended_set: ({ unattended }) => [`Unrestricted mode ${unattended === 'true' ? 'on' : 'off'}`],
  sandbox_set: ({ sandbox }) => [`Sandbox ${sandbox === 'true' ? 'on' : 'off'}`],
  host_reached: ({ host, rule }) => [`A rule let the sandbox reach ${host}`, rule],
  landing_planned: () => ['It is to land when it completes'],
  landing_queued: ({ branch }) => ['Joined the merge queue', branch],
  landing_checked: ({ text }) => ['Passed on top of the base', text],
  landing_held: ({ text }) => ['Held in the merge queue', text],
  landing_landed: ({ text }) => ['Landed', text],
  landing_failed: ({ text }) => ['Could not land', text],
  landing_left: ({ text }) => ['Left the merge queue', text],
  dependencies_set: ({ text }) => [text ? 'Waits for' : 'Waits for no other task', text],
  dependencies_met: () => ['The work that it needs is on the base'],
  task_split: ({ count }) => [`Split into ${plural(Number(count), 'task')}`],
  follow_on: () => ['Baton follows the pull request'],
  follow_off: () => ['Baton no longer follows the pull request'],
  follow_up_started: ({ text }) => ['Following up on', text],
  follow_up_ended: () => ['Followed up'],
  follow_up_held: ({ text }) => ['The follow-up waits for you', text],
  budget_set: (limits) => ['Budget set', budgetText(limits)],
}

const inWords = (type: string): string =>
  type.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase())

/** An event that is not listed above shows its type in words. */
export const eventText = ({ eventType, data }: HistoryEvent): RowText => {
  const conflicts = data.conflicts && `conflicts in ${data.conflicts}`
  const detail = data.filename ?? data.text ?? data.branch ?? conflicts
  return byType[eventType]?.(data) ?? [inWords(eventType), detail]
}
