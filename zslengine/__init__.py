"""The engine behind the workbench. Its public interface is the `zsl` command; modules are internal."""
