// A sorted array that lags two cycles behind. A key is compared with it and with the two pushes on
// their way, its rank is corrected for those, and then the items move. That takes more flops.
module priority_queue (
  input  logic       clk,
  input  logic       rst,
  input  logic       push,
  input  logic [5:0] key,
  input  logic [7:0] data,
  input  logic       pop,
  output logic       out_valid,
  output logic [5:0] out_key,
  output logic [7:0] out_data,
  output logic       dropped
);
  function automatic logic at_most(input logic [5:0] p, q);
    logic [5:0] wins, holds;
    wins  = p & ~q;
    holds = p | ~q;
    for (int span = 1; span < 6; span *= 2) begin
      wins  = wins | holds & wins << span;
      holds = holds & holds << span;
    end
    at_most = !wins[5];
  endfunction

  // A rank is the number of items that stay ahead, in unary.
  function automatic logic [4:0] less(input logic [4:0] rank, input logic popped);
    less = rank >> 1 | rank & {5{!popped}};
  endfunction

  function automatic logic [4:0] more(input logic [4:0] rank, input logic passed);
    more = rank | {rank[3:0], 1'b1} & {5{passed}};
  endfunction

  logic [69:0] items_q;
  logic [13:0] new1_q, new2_q;
  logic [4:0]  valid_q, found, rank;
  logic [5:0]  stays;
  logic [1:0]  pop_q, push_q;

  for (genvar i = 0; i < 5; i++) assign found[i] = valid_q[i] && at_most(items_q[14*i+8+:6], key);
  logic [4:0] found_q, found_n_q;
  always_ff @(posedge clk)
    found_n_q <= ~(more(less(found, pop_q[1]), push_q[1] && at_most(new2_q[13:8], key)));
  assign found_q = ~found_n_q;

  logic passed_q;
  always_ff @(posedge clk) passed_q <= push_q[0] && at_most(new1_q[13:8], key);

  logic popped_q, popped_n_q;
  always_ff @(posedge clk) popped_n_q <= !pop_q[0];
  assign popped_q = !popped_n_q;

  assign rank  = more(less(found_q, popped_q), passed_q);
  assign stays = {less(rank, pop_q[0]) | {5{!push_q[0]}}, 1'b1};

  always_ff @(posedge clk) begin
    pop_q   <= rst ? 2'd0 : {pop_q[0], pop};
    push_q  <= rst ? 2'd0 : {push_q[0], push};
    new1_q  <= {key, data};
    new2_q  <= new1_q;
    valid_q <= rst ? 5'd0 : more(less(valid_q, pop_q[1]), push_q[1]);
  end

  logic [4:0] from_above_q, from_above_n_q;
  always_ff @(posedge clk) from_above_n_q <= ~(stays[5:1] & {5{pop_q[0]}});
  assign from_above_q = ~from_above_n_q;

  logic [4:0] from_below_q, from_below_n_q;
  always_ff @(posedge clk) from_below_n_q <= ~(~stays[4:0] & {5{!pop_q[0]}});
  assign from_below_q = ~from_below_n_q;

  logic [4:0] holds_q, holds_n_q;
  always_ff @(posedge clk) holds_n_q <= ~(pop_q[0] ? ~stays[4:0] : stays[5:1]);
  assign holds_q = ~holds_n_q;

  logic [4:0] takes_q, takes_n_q;
  always_ff @(posedge clk) takes_n_q <= ~(~stays[5:1] & stays[4:0]);
  assign takes_q = ~takes_n_q;

  logic [69:0] above, below;
  assign above = items_q >> 14;
  assign below = items_q << 14;

  always_ff @(posedge clk) begin
    for (int i = 0; i < 5; i++) begin
      items_q[14*i+:14] <= items_q[14*i+:14] & {14{holds_q[i]}} | new2_q & {14{takes_q[i]}}
          | (above[14*i+:14] & {14{from_above_q[i]}} | below[14*i+:14] & {14{from_below_q[i]}});
    end
  end

  assign out_valid           = pop_q[1] && valid_q[0];
  assign dropped             = push_q[1] && !pop_q[1] && valid_q[4];
  assign {out_key, out_data} = items_q[13:0];
endmodule
