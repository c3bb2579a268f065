/** A box that is scrolled to within this distance of its end counts as being at the end. */
const NEAR_END_PX = 24

/** How far each box with a `data-place` was scrolled, so that it is found as it was left. */
const places = new Map<string, number>()

/**
 * A scrolling box that stays at its end as content grows, unless the user has scrolled up or is at a
 * form in it. With `data-from-top` it does not follow, and only keeps its place.
 */
class FollowScroll extends HTMLElement {
  #following = true
  #lastTop = 0
  /** Its content may be drawn a moment after it, so the place is set again until it is reached. */
  #wantedTop: number | undefined
  readonly #follow = (): void => {
    if (this.#wantedTop !== undefined) this.scrollTop = this.#wantedTop
    else if (this.#following && !this.querySelector('form:hover, form textarea:focus'))
      this.scrollTop = this.scrollHeight
    if (this.scrollTop + 1 >= (this.#wantedTop ?? 0)) this.#wantedTop = undefined
    this.#lastTop = this.scrollTop
  }
  readonly #isAtEnd = (): boolean =>
    this.scrollHeight - this.scrollTop - this.clientHeight <= NEAR_END_PX
  /** What the user unfolds stays under their pointer. */
  readonly #holdIfUnfolding = ({ target }: Event): void => {
    if (
      !this.#following ||
      !(target instanceof Element && target.closest('[aria-expanded], summary'))
    )
      return
    this.#following = false
    requestAnimationFrame(() => (this.#following = this.#isAtEnd()))
  }
  readonly #changes = new MutationObserver(this.#follow)
  readonly #sizes = new ResizeObserver(this.#follow)

  connectedCallback(): void {
    const { place = '', fromTop } = this.dataset
    const follows = fromTop === undefined
    this.#wantedTop = place ? places.get(place) : undefined
    this.#following = follows && this.#wantedTop === undefined
    this.#changes.observe(this, { childList: true, subtree: true, characterData: true })
    this.#sizes.observe(this)
    this.onwheel = this.onpointerdown = this.onkeydown = () => void (this.#wantedTop = undefined)
    this.addEventListener('click', this.#holdIfUnfolding, { capture: true })
    this.addEventListener('focusin', ({ target }) => {
      if (target instanceof Element && target.matches('.hit'))
        [this.#following, this.#wantedTop] = [false, undefined]
    })
    this.onscroll = () => {
      const atEnd = this.#isAtEnd()
      this.#following = follows && (atEnd || (this.#following && this.scrollTop >= this.#lastTop))
      this.#lastTop = this.scrollTop
      if (this.#following) places.delete(place)
      else places.set(place, this.scrollTop)
    }
  }

  disconnectedCallback(): void {
    this.#changes.disconnect()
    this.#sizes.disconnect()
  }
}

customElements.define('follow-scroll', FollowScroll)
