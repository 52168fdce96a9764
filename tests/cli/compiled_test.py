"""What a program's own files include when the engine is compiled once."""

import os
import shlex
import subprocess
import unittest


@unittest.skipUnless("FIRN_TEST_CXX" in os.environ, "needs a compiler")
class Includes(unittest.TestCase):
    def reached_by(self, header, *flags):
        command = [*shlex.split(os.environ["FIRN_TEST_CXX"]), *flags, "-M", "-xc++", "-"]
        source = f"#include <firn/{header}>\n"
        return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout

    def test_the_store_and_the_matcher_stay_behind_the_entry_points(self):
        found = self.reached_by("firn.hpp", "-DFIRN_INLINE_QUERIES")
        self.assertIn("firn/store/database.hpp", found)
        own = "store/catalog.hpp", "load/copy.hpp", "io/listing.hpp", "variant/builder.hpp", "firn/sql/"
        for heavy in *own, "re2/", "openssl/":
            self.assertFalse(heavy in found, heavy)

    def test_sql_is_inline_unless_the_queries_are_compiled_too(self):
        self.assertTrue("sql/run.hpp" in self.reached_by("sql.hpp", "-DFIRN_INLINE_QUERIES"))
        self.assertFalse("sql/run.hpp" in self.reached_by("sql.hpp"))

    def test_a_pipeline_from_headers_alone_needs_no_matcher(self):
        self.assertFalse("re2/" in self.reached_by("pipeline.hpp", "-UFIRN_COMPILED"))


if __name__ == "__main__":
    unittest.main()
