/** Where an element is written. The compiler supplies it. */
export interface Source {
  readonly fileName: string
  readonly lineNumber: number
  readonly columnNumber: number
}

export interface Element {
  readonly type: unknown
  readonly props: Readonly<Record<string, unknown>>
  readonly source?: Source
}

export type Children = Element | string | number | boolean | null | undefined | readonly Children[]

export interface WithChildren {
  readonly children?: Children
}
