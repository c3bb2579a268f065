// A schedule that was set long ago, as a server finds it after downtime.
import { toEntries } from '@baton/domain'

export const addOverdueSchedule = async (store, repo, agentName) => {
  const id = `schedule-${crypto.randomUUID()}`
  const settings = {
    cron: '0 0 1 1 *',
    timezone: 'UTC',
    paused: false,
    task: { description: 'Tidy', repo },
    start: { agentName },
  }
  const entries = toEntries(
    0,
    [{ type: 'ScheduleSet', id, ...settings }],
    '2001-01-01T00:00:00.000Z',
  )
  await store.append({ streamId: id, entries, isBusy: true })
  await store.close()
  return id
}
