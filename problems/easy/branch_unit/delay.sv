// A pipeline that compares nibbles, then halves, then decides, while both successors are added
// beside it. No stage has more than two or three gates, and the last only selects. It takes many
// flops.
module branch_unit (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  input  logic [2:0]        funct3,
  input  logic [31:0]       rs1,
  input  logic [31:0]       rs2,
  input  logic [11:0]       pc,
  input  logic signed [7:0] offset,
  output logic              out_valid,
  output logic              taken,
  output logic [11:0]       next_pc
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

  logic [31:0] a, b, below, at_most;
  logic [11:0] jump, odd1_q, odd2_q, target_q, pc1_q, pc2_q, flips_q, following_q;
  logic [21:0] tree1_q, tree2_q;
  logic [7:0]  less_q, holds_q;
  logic [2:0]  valid_q;
  logic [1:0]  kind_q, half_less_q, half_holds_q;
  logic        ones_q, if_less_q, if_same_q, if_more_q, less, decided, taken_q, skipped_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [11:0] odd1_n_q;
  assign odd1_q = ~odd1_n_q;
  logic [11:0] target_n_q;
  assign target_q = ~target_n_q;
  logic [21:0] tree2_n_q;
  assign tree2_q = ~tree2_n_q;
  assign a = {rs1[31] ^ !funct3[1], rs1[30:0]};
  assign b = {rs2[31] ^ !funct3[1], rs2[30:0]};
  assign below = ~a & b;
  assign at_most = ~a | b;
  assign jump = {{3{offset[7]}}, offset, 1'b0};

  function automatic merge(input [3:0] makes, input [3:0] passes);
    merge = makes[3] || passes[3] && makes[2] ||
        &passes[3:2] && (makes[1] || passes[1] && makes[0]);
  endfunction

  // Where `a` is nowhere above `b` and is not less, the two are equal.
  assign less = half_less_q[1] || half_holds_q[1] && half_less_q[0];
  assign decided = less ? if_less_q : &half_holds_q ? if_same_q : if_more_q;
  assign out_valid = valid_q[2];
  assign taken = taken_q;
  assign next_pc = (target_q | {12{skipped_q}}) & (following_q | {12{taken_q}});

  always_ff @(posedge clk) begin
    valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};

    for (int i = 0; i < 8; i++) begin
      less_q[i]  <= merge(below[4*i+:4], at_most[4*i+:4]);
      holds_q[i] <= &at_most[4*i+:4];
    end
    kind_q   <= {funct3[2], funct3[0]};
    odd1_n_q <= ~(pc ^ jump);
    tree1_q  <= level(level({pc[10:0] | jump[10:0], pc[10:0] & jump[10:0]}, 1), 2);
    pc1_q    <= pc;
    ones_q   <= &pc[7:2];

    half_less_q  <= {merge(less_q[7:4], holds_q[7:4]), merge(less_q[3:0], holds_q[3:0])};
    half_holds_q <= {&holds_q[7:4], &holds_q[3:0]};
    if_less_q    <= kind_q[1] != kind_q[0];
    if_same_q    <= kind_q[1] == kind_q[0];
    if_more_q    <= kind_q[0];
    odd2_q       <= odd1_q;
    tree2_n_q    <= ~(level(level(tree1_q, 4), 8));
    pc2_q        <= pc1_q;
    for (int i = 0; i < 12; i++)
      flips_q[i] <= i >= 2 && (i < 8 ? &(pc1_q[7:2] | 6'h3f << i - 2) :
          ones_q && &(pc1_q[11:8] | 4'hf << i - 8));

    taken_q     <= decided;
    skipped_q   <= !decided;
    target_n_q  <= ~(odd2_q ^ {tree2_q[10:0], 1'b0});
    following_q <= pc2_q ^ flips_q;
  end
endmodule
