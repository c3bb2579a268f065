import type { Usage } from '@baton/shared'
import { plural, totalTokens } from '@baton/shared/internal'

export const duration = (ms: number): string => {
  const seconds = Math.max(0, Math.round(ms / 1000))
  if (ms < 950) return `${(Math.max(0, ms) / 1000).toFixed(1)} s`
  if (seconds < 60) return `${seconds} s`
  const minutes = Math.floor(seconds / 60)
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

export const ago = (time: string, nowMs: number): string => {
  const minutes = Math.floor((nowMs - Date.parse(time)) / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes} min ago`
  if (minutes < 1440) return `${Math.floor(minutes / 60)} h ago`
  return `${plural(Math.floor(minutes / 1440), 'day')} ago`
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' })
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })

export const timeOfDay = (time: string): string => clock.format(Date.parse(time))
export const dateAndTime = (time: string): string => calendar.format(Date.parse(time))

export const tokens = (usage: Usage): string => {
  const total = totalTokens(usage)
  return total === null ? 'tokens unknown' : plural(total, 'token')
}

/** A cost that no program reported shows as unknown, never as zero. */
export const cost = ({ costUsd }: Usage, incomplete = false): string => {
  if (costUsd === null) return 'cost unknown'
  const amount = `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 4 : 2)}`
  return incomplete ? `${amount} + unknown` : amount
}

export const fileSize = (bytes: number): string => {
  if (bytes < 1024) return plural(bytes, 'byte')
  if (bytes < 1024 ** 2) return `${Math.round(bytes / 1024)} KiB`
  return `${(bytes / 1024 ** 2).toFixed(1)} MiB`
}

export const folderName = (path: string): string => path.split('/').at(-1) || path
