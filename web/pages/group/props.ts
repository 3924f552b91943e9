export interface GroupProps {
  chatId: number;
  /** The group's path in the API. */
  base: string;
  isOperator: boolean;
}
