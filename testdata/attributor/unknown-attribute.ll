; RUN: -passes=attributor<nounwnd>
