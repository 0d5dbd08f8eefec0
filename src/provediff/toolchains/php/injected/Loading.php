<?php

namespace Provediff;

/** Tells main.php of an error that ends PHPUnit before its first test. */
final class Loading
{
    private static $isOver = false;
    private static $printed = '';
    private static $error;
    private static $level;

    public static function follow(): void
    {
        // PHPUnit catches some errors itself, and then only prints them.
        ob_start(function ($text) {
            self::$printed .= self::$isOver ? '' : $text;
            return $text;
        }, 1);
        self::$level = ob_get_level();
        set_exception_handler(function ($error) {
            while (strpos(get_class($error), 'PHPUnit\\TextUI') === 0 && $error->getPrevious()) {
                $error = $error->getPrevious();
            }
            self::$error = Events::describe($error);
            fwrite(STDERR, self::$error['message'] . "\n");
            exit(255);
        });
        register_shutdown_function(function () {
            $error = self::$error ?? self::fatalError();
            if (self::$isOver) {
                Progress::shutDown($error);
            } elseif ($error = $error ?? self::printedError()) {
                $note = ['error' => $error, 'included' => get_included_files()];
                file_put_contents(__DIR__ . '/unloaded.json', json_encode($note, JSON_INVALID_UTF8_SUBSTITUTE));
            } elseif (strpos(self::$printed, 'No tests executed') !== false) {
                Progress::begin();
                Progress::end();
            } else {
                // Pest prints such an error straight to the stream, where only main.php can read it.
                $note = ['error' => null, 'included' => get_included_files()];
                file_put_contents(__DIR__ . '/unloaded.json', json_encode($note, JSON_INVALID_UTF8_SUBSTITUTE));
            }
        });
    }

    public static function end(): void
    {
        self::$isOver = true;
        if (ob_get_level() === self::$level) {
            ob_end_flush();
        }
    }

    private static function fatalError(): ?array
    {
        $error = error_get_last();
        if (!$error || !($error['type'] & (E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR))) {
            return null;
        }
        return Events::failure('Fatal error', $error['message'], "{$error['file']}:{$error['line']}");
    }

    private static function printedError(): ?array
    {
        $crash = '/An error occurred inside PHPUnit\.\s+Message: +(.*?)\RLocation: (.*)/s';
        $bootstrap = '/Error in bootstrap script: (.*?)(\R#0 .*|$)/s';
        if (preg_match($crash, self::$printed, $found) || preg_match($bootstrap, self::$printed, $found)) {
            return Events::failure('', preg_replace('/:\R/', ': ', $found[1], 1), $found[2]);
        }
        return null;
    }
}
