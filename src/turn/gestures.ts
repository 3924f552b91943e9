import { isFailure } from "../agent/toolbox.ts";
import { type AssistantMessage, parseArguments, type ToolCall } from "../api/model.ts";

/** One turn's calls that only show something in the chat. Words that come with them are no plan, but for the chat too. */
export class Gestures {
  #isEnded = false;

  constructor(
    private readonly meant: (call: ToolCall) => ToolCall,
    private readonly isGesture: (tool: string) => boolean,
  ) {}

  /** A tool says that nothing need follow its round. */
  end(): void {
    this.#isEnded = true;
  }

  #fill({ calls }: AssistantMessage): boolean {
    return calls.length > 0 && calls.map(this.meant).every(({ name }) => this.isGesture(name));
  }

  /** Whether a round has shown something in the chat and done nothing else. */
  wereShownIn(round: AssistantMessage): boolean {
    return this.#fill(round) && !round.calls.some(({ result }) => isFailure(result));
  }

  /** Whether the model has nothing to add to a round. */
  conclude(round: AssistantMessage): boolean {
    const isLast = this.wereShownIn(round) && (this.#isEnded || round.text.trim() !== "");
    this.#isEnded = false;
    return isLast;
  }

  /** Such as a voice note of the same words. */
  #haveSaidItsWords({ calls, text }: AssistantMessage): boolean {
    const says = (call: ToolCall): boolean => parseArguments(this.meant(call).arguments)?.text === text.trim();
    return calls.some((call) => !isFailure(call.result) && says(call));
  }

  /** Of the rounds of gestures with which these end, the latest whose words the chat has not had. */
  withUnsaidWords(rounds: AssistantMessage[]): AssistantMessage | undefined {
    return rounds
      .slice(rounds.findLastIndex((round) => !this.#fill(round)) + 1)
      .findLast((round) => round.text.trim() && !this.#haveSaidItsWords(round));
  }

  /** Whether the chat has had, or will get, an answer even if the model now writes nothing. */
  sufficeIn(rounds: AssistantMessage[]): boolean {
    return rounds.slice(-1).some((round) => this.wereShownIn(round)) || this.withUnsaidWords(rounds) !== undefined;
  }
}
