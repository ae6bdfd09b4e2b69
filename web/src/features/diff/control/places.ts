import type { Spot } from "@/api/schema.gen";

const PAUSE_MS = 200;

/** Tells where the reader is, seldom enough that the page around the view can afford to redraw. */
export class PlaceReporter {
  private told: Spot | undefined;
  private latest: Spot | undefined;
  private toldAt = -Infinity;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly tell: (place: Spot) => void) {}

  /** The first place is where the caller put the reader, so it is not told. */
  note(place: Spot, hurried: boolean) {
    if (JSON.stringify(place) === JSON.stringify(this.latest)) return;
    this.latest = place;
    const { told = place } = this;
    this.told = told;
    this.stop();
    if (told === place) return;
    const prompt =
      place.path !== told.path && !hurried && performance.now() - this.toldAt > PAUSE_MS;
    const tell = () => {
      [this.told, this.toldAt] = [place, performance.now()];
      this.tell(place);
    };
    if (prompt) tell();
    else this.timer = setTimeout(tell, PAUSE_MS);
  }

  stop() {
    clearTimeout(this.timer);
  }
}
