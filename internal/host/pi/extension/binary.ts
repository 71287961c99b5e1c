// `stile install pi` writes this folder, and replaces any change to it.
export const binary = "stile";
