// Three stages: decode, read the line while it updates itself, and work out the answer. Each line
// has its own update logic and a one-hot owner, so no loop passes through the read multiplexer.
module coherence_tracker (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [1:0] op,
  input  logic [1:0] core,
  input  logic [1:0] line,
  output logic       out_valid,
  output logic [2:0] state,
  output logic [3:0] supplier,
  output logic [3:0] invalidate,
  output logic       memory_read,
  output logic       memory_write
);
  logic [3:0] me1_q, me2_q, line_q;
  logic [1:0] op1_q, op2_q, valid_q;
  logic [8:0] lines [4];

  always_ff @(posedge clk) begin
    {out_valid, valid_q} <= rst ? '0 : {valid_q, in_valid};
    {op2_q, op1_q}       <= {op1_q, op};
    {me2_q, me1_q}       <= {me1_q, 4'd1 << core};
    line_q <= 4'd1 << line;
  end

  for (genvar i = 0; i < 4; i++) begin : store
    logic [3:0] present_q, owner_q, join_q, leave_q, ops;
    logic       sole_q, read_q, write_q, clean_q;

    assign ops      = in_valid && line == i ? 4'd1 << op : '0;
    assign lines[i] = {present_q, owner_q, sole_q};

    // A reset takes effect a cycle late, as an evict by every core.
    always_ff @(posedge clk) begin
      join_q  <= !rst && |ops[1:0] ? 4'd1 << core : '0;
      leave_q <= {4{rst || ops[1]}} | {4{ops[2]}} & 4'd1 << core;
      {clean_q, write_q, read_q} <= {ops[3], ops[1], ops[0]};
      present_q <= present_q & ~leave_q | join_q;
      owner_q   <= owner_q & ~leave_q & {4{!clean_q}} | join_q & {4{write_q}};
      sole_q    <= write_q || read_q && present_q == '0 || sole_q && (join_q & ~present_q) == '0;
    end
  end

  logic [3:0] present, owner;
  logic       sole;

  always_ff @(posedge clk)
    {present, owner, sole} <= {9{line_q[0]}} & lines[0] | {9{line_q[1]}} & lines[1]
        | {9{line_q[2]}} & lines[2] | {9{line_q[3]}} & lines[3];

  logic [3:0] owner_q, lowest_q;
  logic       mine_q, owns_q, dirty_q, none_q, sole_q, read_q, write_q, evict_q, clean_q, wants_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic dirty_n_q;
  assign dirty_q = ~dirty_n_q;

  always_ff @(posedge clk) begin
    {clean_q, evict_q, write_q, read_q} <= 4'd1 << op2_q;
    wants_q    <= !op2_q[1];
    mine_q     <= |(present & me2_q);
    owns_q     <= |(owner & me2_q);
    dirty_n_q  <= ~(owner != '0);
    none_q     <= present == '0;
    sole_q     <= sole;
    owner_q    <= owner;
    lowest_q   <= present & ~{|present[2:0], |present[1:0], present[0], 1'b0};
    invalidate <= {4{op2_q == 2'd1}} & present & ~me2_q;
  end

  assign supplier     = {4{wants_q && !mine_q}} & (owner_q | lowest_q & {4{!dirty_q}});
  assign memory_read  = wants_q && none_q;
  assign memory_write = evict_q && owns_q || clean_q && dirty_q;
  assign state[2]     = write_q || read_q && owns_q && sole_q;
  assign state[1]     = read_q && (none_q || mine_q && sole_q != owns_q)
        || clean_q && mine_q && sole_q;
  assign state[0]     = mine_q ? !sole_q && (read_q || clean_q) : read_q && !none_q;
endmodule
