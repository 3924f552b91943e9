/** What other plugins get from `host.plugin("skills")`. */
export interface SkillsApi {
  /** The skills that a group has installed for itself, each with its whole `SKILL.md`. */
  installedIn(chatId: number): Promise<{ name: string; source: string }[]>;
  /** Follows each install and removal. */
  onChange(listener: (chatId: number) => void): void;
}
