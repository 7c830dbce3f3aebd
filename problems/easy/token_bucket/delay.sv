// Keeps the granted and the refused outcome in flops, and chooses between them at the start of the
// next cycle, while the refill is folded into the cost. That takes an adder and a comparator.
module token_bucket (
  input  logic       clk,
  input  logic       rst,
  input  logic       refill,
  input  logic       request,
  input  logic [5:0] cost,
  output logic       grant,
  output logic [7:0] tokens
);
  function automatic logic [7:0] carries(input logic [7:0] p, q);
    logic [7:0] pass;
    pass    = p | q;
    carries = (p & q) | 8'(pass[0]);
    for (int span = 1; span < 8; span *= 2) begin
      carries = carries | (pass & (carries << span));
      pass    = pass & (pass << span);
    end
  endfunction

  logic [7:0] change, into, plain, spent, kept;
  logic       spend_n_q, keep_n_q, high, covers;

  // Stored inverted, which saves gates.
  logic [7:0] spent_n_q, kept_n_q;

  assign spent = ~spent_n_q;
  assign kept  = ~kept_n_q;

  // With neither chosen, the bucket is full.
  assign tokens = (8'd200 & (spent | {8{spend_n_q}}) & (kept | {8{keep_n_q}}))
                | (~8'd200 & ((spent & {8{!spend_n_q}}) | (kept & {8{!keep_n_q}})));

  // The change is -cost - 1, plus 8 for a refill. The carry in adds the 1.
  assign change = {{2{!refill || |cost[5:3]}}, cost[5] ~^ (refill && cost[4:3] == 2'd0),
                   cost[4] ~^ (refill && !cost[3]), cost[3] ~^ refill, ~cost[2:0]};
  assign into   = carries(tokens, change) << 1 | 8'd1;
  assign plain  = carries(tokens, ~8'(cost));
  assign covers = plain[5];
  assign grant  = request && (|tokens[7:6] || covers);
  assign high   = refill && &tokens[7:6];

  always_ff @(posedge clk) begin
    spent_n_q <= ~(tokens ^ change ^ into);
    kept_n_q <= ~(tokens
                  ^ ({&tokens[6:3], &tokens[5:3], &tokens[4:3], tokens[3], 4'b1000} & {8{refill}}));
    spend_n_q <= rst || !request || (covers ? high : tokens[7:6] == 2'd0);
    keep_n_q  <= rst || high || grant;
  end
endmodule
