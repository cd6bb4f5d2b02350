export default () => "cup";
