// A pipeline of two or three gates a stage. A prefix adder ends in the third, the comparison
// beside it says whether `operand` replaces the result, and that choice is on the way out. It has
// many flops.
module atomic_unit (
  input  logic        clk,
  input  logic        rst,
  input  logic        valid,
  input  logic [4:0]  funct5,
  input  logic [15:0] memory,
  input  logic [15:0] operand,
  output logic        done,
  output logic [15:0] result
);
  localparam int W = 15;
  // The levels of a Kogge-Stone tree of {passes, makes} whose spans are `first` to `last`.
  function automatic [2*W-1:0] levels(input [2*W-1:0] tree, input int first, input int last);
    logic [W-1:0] passes, makes;
    {passes, makes} = tree;
    for (int span = 1; span < W; span *= 2)
      if (span >= first && span <= last) begin
        makes  = makes | passes & makes << span;
        passes = passes & ~(~passes << span);
      end
    levels = {passes, makes};
  endfunction
  function automatic merge(input [3:0] makes, input [3:0] passes);
    merge = makes[3] || passes[3] && makes[2] ||
        &passes[3:2] && (makes[1] || passes[1] && makes[0]);
  endfunction

  logic [15:0] a, b, wins, holds, either_q, both_q, table_q, sum_q, b1_q, b2_q, b3_q;
  logic [29:0] tree_q, tree;
  logic [14:0] carries_q;
  logic [3:0]  wins_q, holds_q;
  logic [2:0]  valid_q;
  logic [1:0]  swaps1_q, swaps2_q;
  logic        add, less_q, swap_q, keep_q, use_a, use_b, use_both;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [15:0] table_n_q;
  assign table_q = ~table_n_q;
  logic [15:0] sum_n_q;
  assign sum_q = ~sum_n_q;
  // For a signed comparison, the two top bits change places.
  assign a = {funct5[3] ? memory[15] : operand[15], memory[14:0]};
  assign b = {funct5[3] ? operand[15] : memory[15], operand[14:0]};
  assign wins = ~a & b;
  assign holds = ~a | b;
  assign add = funct5[4:2] == 3'd0 && !funct5[0];
  assign use_a = funct5[4] || !(&funct5[3:2]);
  assign use_b = !funct5[4] && !(&funct5[3:2]);
  assign use_both = !funct5[4] && (funct5[2] || !funct5[3]);
  assign tree = levels(tree_q, 4, 8);

  assign done = valid_q[2];
  assign result = b3_q & {16{swap_q}} | sum_q & {16{keep_q}};

  always_ff @(posedge clk) begin
    valid_q <= rst ? 3'd0 : {valid_q[1:0], valid};

    for (int i = 0; i < 4; i++) begin
      wins_q[i]  <= merge(wins[4*i+:4], holds[4*i+:4]);
      holds_q[i] <= &holds[4*i+:4];
    end
    tree_q <= levels({memory[14:0] | operand[14:0], memory[14:0] & operand[14:0]}, 1, 2) &
        {15'h7fff, {15{add}}};
    either_q <= memory & {16{use_a}} | operand & {16{use_b}};
    both_q   <= memory & operand & {16{use_both}};
    swaps1_q <= {funct5[4] && funct5[2], funct5[4] && !funct5[2]} | {2{funct5[0]}};
    b1_q     <= operand;

    less_q    <= merge(wins_q, holds_q);
    carries_q <= tree[14:0];
    table_n_q <= ~(either_q ^ both_q);
    swaps2_q  <= swaps1_q;
    b2_q      <= b1_q;

    swap_q  <= swaps2_q[less_q];
    keep_q  <= !swaps2_q[less_q];
    sum_n_q <= ~(table_q ^ {carries_q, 1'b0});
    b3_q    <= b2_q;
  end
endmodule
