// A prefix subtractor cut into stages of two gates, with the sign folded in on the way out. There
// are several times as many flops.
module delta_encoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [11:0] sample,
  output logic        out_valid,
  output logic [11:0] code
);
  localparam int W = 11;
  // One level of a Sklansky tree: each upper half of a block takes in the lower half.
  function automatic [W-1:0] lower(input [W-1:0] bits, input int span, input fill);
    for (int i = 0; i < W; i++) lower[i] = (i & span) != 0 ? bits[(i&~span)|(span-1)] : fill;
  endfunction

  function automatic [2*W-1:0] level(input [2*W-1:0] tree, input int span);
    logic [W-1:0] passes, makes;
    {passes, makes} = tree;
    level = {passes & lower(passes, span, 1'b1), makes | passes & lower(makes, span, 1'b0)};
  endfunction

  logic [11:0] previous_q, odd1_q, odd2_q;
  logic [21:0] tree1_q, tree2_q, tree, tree3;
  logic [10:0] delta_q;
  logic [11:0] delta;
  logic [2:0]  valid_q;
  logic        negative_q, positive_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [11:0] previous_n_q;
  assign previous_q = ~previous_n_q;
  logic [11:0] odd1_n_q;
  assign odd1_q = ~odd1_n_q;
  logic [21:0] tree2_n_q;
  assign tree2_q = ~tree2_n_q;
  logic [10:0] delta_n_q;
  assign delta_q = ~delta_n_q;
  logic [2:0] valid_n_q;
  assign valid_q = ~valid_n_q;
  logic negative_n_q;
  assign negative_q = ~negative_n_q;
  assign tree = {previous_q[10:0] | ~sample[10:0], previous_q[10:0] & ~sample[10:0]};
  assign tree3 = level(tree2_q, 8);
  assign delta = odd2_q ^ {tree3[10:0], 1'b0};
  assign code = {delta_q[10:5] ^ {6{negative_q}}, delta_q[4:0] ^ {5{!positive_q}}, !positive_q};
  assign out_valid = valid_q[2];

  logic sample_en, sample_clk;
  always_latch if (!clk) sample_en = in_valid || rst;
  assign sample_clk = clk & sample_en;

  always_ff @(posedge sample_clk) previous_n_q <= ~(rst ? 12'd0 : sample);
  always_ff @(posedge clk) begin
    valid_n_q <= ~(rst ? 3'd0 : {valid_q[1:0], in_valid});

    odd1_n_q <= ~(sample ^ previous_q);
    tree1_q  <= level(tree, 1);

    odd2_q    <= odd1_q;
    tree2_n_q <= ~(level(level(tree1_q, 2), 4));

    delta_n_q    <= ~delta[10:0];
    negative_n_q <= ~delta[11];
    positive_q   <= !delta[11];
  end
endmodule
