export const metadata = { name: "level", title: "Level", mimeType: "text/plain" };
export default () => "full";
