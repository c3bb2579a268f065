// What a shell shows, kept on the server for a viewer that joins later.
import { SHELL_SCROLLBACK } from '@baton/shared/internal'
import serialize from '@xterm/addon-serialize'
import headless from '@xterm/headless'

export interface Screen {
  /** Calls `onDrawn` at the moment from which `picture` includes the data, and then resolves. */
  readonly write: (data: string, onDrawn: () => void) => Promise<void>
  readonly resize: (cols: number, rows: number) => void
  /** The output that draws it again in an empty terminal. */
  readonly picture: () => string
}

/** `answer` gets what a terminal replies when a program asks it something, such as where its cursor is. */
export const createScreen = (answer: (data: string) => void): Screen => {
  const terminal = new headless.Terminal({ scrollback: SHELL_SCROLLBACK, allowProposedApi: true })
  const serializer = new serialize.SerializeAddon()
  terminal.loadAddon(serializer)
  terminal.onData(answer)
  return {
    write: (data, onDrawn) =>
      new Promise((resolve) => terminal.write(data, () => resolve(onDrawn()))),
    resize: (cols, rows) => terminal.resize(cols, rows),
    picture: () => serializer.serialize(),
  }
}
