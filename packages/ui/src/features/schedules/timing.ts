// The usual schedules in words, and the cron expression of each.

export const frequencies = {
  hourly: 'Every hour',
  daily: 'Every day',
  weekdays: 'Every weekday',
  weekly: 'Every week',
  monthly: 'On the first of every month',
  cron: 'By a cron expression',
}
export type Frequency = keyof typeof frequencies

export const isFrequency = (text: string): text is Frequency => Object.hasOwn(frequencies, text)

export const weekdays = [
  'Sunday',
  'Monday',
  'Tuesday',
  'Wednesday',
  'Thursday',
  'Friday',
  'Saturday',
]

export interface Timing {
  readonly frequency: Frequency
  /** As `07:30`. */
  readonly time: string
  /** From 0 for Sunday. */
  readonly weekday: string
  readonly cron: string
}

export const usualTiming: Timing = { frequency: 'weekdays', time: '07:00', weekday: '1', cron: '' }

/** Null where the time of day is not one. */
export const toCron = ({ frequency, time, weekday, cron }: Timing): string | null => {
  if (frequency === 'cron') return cron.trim() || null
  if (frequency === 'hourly') return '0 * * * *'
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(time.trim()) ?? []
  const days = { daily: '* * *', weekdays: '* * 1-5', weekly: `* * ${weekday}`, monthly: '1 * *' }
  return hour ? `${Number(minute)} ${Number(hour)} ${days[frequency]}` : null
}

export const fromCron = (cron: string): Timing => {
  const [minute = '', hour = '', , , day = ''] = cron.split(' ')
  const fields = {
    time: /^\d+$/.test(minute + hour)
      ? `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`
      : usualTiming.time,
    weekday: /^[0-6]$/.test(day) ? day : usualTiming.weekday,
    cron,
  }
  const all = Object.keys(frequencies)
    .filter(isFrequency)
    .map((frequency) => ({ ...fields, frequency }))
  return all.find((it) => toCron(it) === cron) ?? { ...fields, frequency: 'cron' }
}

export const inWords = (cron: string): string => {
  const { frequency, time, weekday } = fromCron(cron)
  if (frequency === 'cron') return `By "${cron}"`
  if (frequency === 'hourly') return frequencies.hourly
  return `${frequency === 'weekly' ? `Every ${weekdays[Number(weekday)]}` : frequencies[frequency]} at ${time}`
}
