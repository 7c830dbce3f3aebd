// Two stages subtract the oldest sample, the total is kept as sums and carries, and two more
// stages add those up. No carry travels in the loop. That takes four cycles and many flops.
module moving_average (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] sample,
  output logic       out_valid,
  output logic [7:0] average
);
  logic [63:0] window_q;
  logic [10:0] halves_n_q, halves, carries_n_q, carries, addend, differ4_q, makes4, passes4,
               makes4_q, passes4_q, into;
  logic [8:0]  change_q;
  logic [7:0]  oldest, differ1_q, below, level, below1_q, level1_q, borrows;
  logic [3:0]  valid_q;
  logic [1:0]  clear_q;
  logic        moves_q;

  // Stored inverted, which saves gates.
  assign carries = ~carries_n_q;
  assign halves  = ~halves_n_q;

  assign oldest    = window_q[63:56];
  assign below     = ~sample & oldest;
  assign level     = ~sample | oldest;
  assign addend    = 11'($signed(change_q));
  assign out_valid = valid_q[3];

  always @* begin
    borrows = below1_q | (level1_q & below1_q << 2);
    borrows = borrows | (level1_q & level1_q << 2 & borrows << 4);

    makes4  = (halves & carries) | ((halves | carries) & (halves & carries) << 1);
    passes4 = (halves | carries) & (halves | carries) << 1;

    into = makes4_q | (passes4_q & makes4_q << 4);
    into = into | (passes4_q & passes4_q << 4 & makes4_q << 8);
  end

  assign average = differ4_q[10:3] ^ into[9:2];

  logic sample_en_l, sample_clk;
  always_latch if (!clk) sample_en_l = rst || in_valid;
  assign sample_clk = clk & sample_en_l;

  logic total_en_l, total_clk;
  always_latch if (!clk) total_en_l = moves_q;
  assign total_clk = clk & total_en_l;

  always_ff @(posedge sample_clk) window_q <= rst ? 64'd0 : {window_q[55:0], sample};

  always_ff @(posedge total_clk) begin
    halves_n_q <= ~((halves ^ carries ^ addend) & {11{!clear_q[1]}});
    carries_n_q <= ~(((halves & carries) | ((halves | carries) & addend)) << 1
               & {11{!clear_q[1]}});
  end

  // A reset reaches the total as late as a sample does.
  always_ff @(posedge clk) begin
    valid_q <= rst ? 4'd0 : {valid_q[2:0], in_valid};
    clear_q <= {clear_q[0], rst};
    moves_q <= clear_q[0] || valid_q[0];

    differ1_q <= sample ^ oldest;
    below1_q  <= below | (level & below << 1);
    level1_q  <= level & level << 1;
    change_q  <= {borrows[7], differ1_q ^ borrows << 1};

    differ4_q <= halves ^ carries;
    makes4_q  <= makes4 | (passes4 & makes4 << 2);
    passes4_q <= passes4 & passes4 << 2;
  end
endmodule
