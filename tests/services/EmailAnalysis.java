import java.util.Map;
import org.apache.lucene.analysis.email.UAX29URLEmailTokenizer;
import org.elasticsearch.index.analysis.TokenFilterFactory;
import org.elasticsearch.index.analysis.TokenizerFactory;
import org.elasticsearch.indices.analysis.AnalysisModule.AnalysisProvider;
import org.elasticsearch.plugins.AnalysisPlugin;
import org.elasticsearch.plugins.Plugin;

/**
 * Lets the reduced build of Elasticsearch make its security index, where API keys are kept.
 *
 * <p>That index defines an analyser for e-mail addresses, whose parts are in a module that the
 * build lacks. No test stores an address, so the filters only have to exist.
 */
public class EmailAnalysis extends Plugin implements AnalysisPlugin {
    @Override
    public Map<String, AnalysisProvider<TokenizerFactory>> getTokenizers() {
        return Map.of(
            "uax_url_email",
            (index, environment, name, settings) ->
                TokenizerFactory.newFactory(name, UAX29URLEmailTokenizer::new));
    }

    @Override
    public Map<String, AnalysisProvider<TokenFilterFactory>> getTokenFilters() {
        AnalysisProvider<TokenFilterFactory> unchanged =
            (index, environment, name, settings) -> TokenFilterFactory.IDENTITY_FILTER;
        return Map.of("pattern_capture", unchanged, "unique", unchanged);
    }
}
