// A rigid pipeline, as deep as the floors allow, so that a cycle is one prefix addition and its bypass.
// A second ALU, five stages behind the first, executes whatever needs a load's result. Stalls stop
// clocks, selects are one-hot flops, and anything irregular is fetched again. The cost is area, a few
// more cycles for each jump, and slow I/O loads, crossing accesses and CSR writes.
//
//   D     decode, and find the stage of each source    3     (the data bus's latency)
//   R     read operands; interlocks wait here          4     take the response; read late operands
//   0     early ALU, address, branch                   5     late ALU, CSR read, sign extension
//   1, 2  data request; a product is ready in 2        6     report, write, trap
module rv32im_core (
  input  logic        clk,
  input  logic        rst,
  input  logic        irq,
  output logic        imem_valid,
  input  logic        imem_ready,
  output logic [31:0] imem_addr,
  input  logic        imem_rvalid,
  input  logic [31:0] imem_rdata,
  input  logic        imem_rerror,
  output logic        dmem_valid,
  input  logic        dmem_ready,
  output logic [31:0] dmem_addr,
  output logic        dmem_write,
  output logic [3:0]  dmem_strobe,
  output logic [31:0] dmem_wdata,
  input  logic        dmem_rvalid,
  input  logic [31:0] dmem_rdata,
  input  logic        dmem_rerror,
  output logic        retire_valid,
  output logic [31:0] retire_pc,
  output logic        retire_trap,
  output logic [4:0]  retire_rd,
  output logic [31:0] retire_value
);
  // ---------------------------------------------------------------- State of the numbered stages
  // Each vector has a bit or a word for each stage.
  logic [6:0][31:0] instr_q;
  logic [6:0][31:2] pc_q;
  logic [6:1][31:0] value_q;      // the result, an address, a branch's target, or mtval
  logic [6:0][4:0]  cause_q;      // bit 4 marks an interrupt
  logic [6:2][7:2]  target_q;     // for the predictor
  logic [6:2]       near_q;       // the target is in the instruction's own block of 256 bytes
  logic [6:0]       valid_q, writes_q, trap_q, guessed_q;
  logic [6:1]       wrong_q;      // it was mispredicted
  logic [5:0]       late_q;       // left for the late ALU
  logic [5:0]       load_q, csr_q;
  logic [5:0]       first_q;      // the lower half of a split access, which is reported only if it fails
  logic [4:0]       second_q;     // its upper half
  logic [5:0]       refetches_q;  // mret, fence.i or a CSR write
  logic [4:0]       risky_q;      // it may yet cancel the instructions behind it
  logic [4:1]       open_q;       // a response is due, even if the instruction has been cancelled
  logic [1:0]       multiply_q;

  logic        jump_q;     // fetch goes to jump_pc_q, and stages D to 0 are cancelled
  logic [31:2] jump_pc_q;
  logic        replay_q;   // the jump is to an access, which must be split this time
  logic        flush_q;    // stage 6 cancels all others, and jumps in the next cycle
  logic [31:2] flush_pc_q;

  // The data bus stops every stage. An interlock stops D and R, and sends bubbles on.
  logic advance, holds, pipe_clk, front_clk, factor_clk;
  wire  front_moves = advance && !holds;
  rv32im_clock_gate pipe_gate  (.clk, .enable(advance || rst), .gated(pipe_clk));
  rv32im_clock_gate front_gate (.clk, .enable(front_moves || rst), .gated(front_clk));

  function automatic logic [31:0] when(input logic select, input logic [31:0] word);
    when = {32{select}} & word;
  endfunction

  // ---------------------------------------------------------------- Fetch
  logic        redirect_q, forget_q, fetched, fetch_failed, fetch_guessed;
  logic [31:0] fetch_instr;
  logic [7:2]  fetch_guess;

  rv32im_fetch fetch (
    .clk, .rst, .imem_valid, .imem_ready, .imem_addr, .imem_rvalid, .imem_rdata, .imem_rerror,
    .redirect(redirect_q), .redirect_pc(jump_pc_q), .take(front_moves && !jump_q), .fetched,
    .instr(fetch_instr), .failed(fetch_failed), .guessed(fetch_guessed), .guess(fetch_guess),
    .forget(forget_q), .learn(retire_valid && !trap_q[6] && wrong_q[6] && near_q[6]), .learn_pc(pc_q[6]),
    .learn_target(target_q[6]), .learn_taken(instr_q[6][2] || !guessed_q[6]),
    .learn_call(instr_q[6][3] && instr_q[6][11:7] == 5'd1), .learn_return(instr_q[6][3:2] == 2'b01)
  );

  // ---------------------------------------------------------------- Stage D
  logic        d_valid, d_failed, d_guessed, d_splits;
  logic [31:0] d_instr;
  logic [31:2] d_pc, d_link;
  logic [7:2]  d_guess;
  logic        interrupt_q;

  rv32im_increment #(30) link_adder (.value(d_pc), .next(d_link));

  always_ff @(posedge front_clk) begin
    d_valid <= fetched && !jump_q;
    {d_failed, d_instr, d_guessed, d_guess} <= {fetch_failed, fetch_instr, fetch_guessed, fetch_guess};
    if (jump_q) {d_pc, d_splits} <= {jump_pc_q, replay_q};
    else if (d_valid) {d_pc, d_splits} <= {d_guessed ? {d_pc[31:8], d_guess} : d_link, 1'b0};
  end

  wire [6:0]  opcode = d_instr[6:0];
  wire [2:0]  funct3 = d_instr[14:12];
  wire [4:0]  rs1    = d_instr[19:15];
  wire [4:0]  rs2    = d_instr[24:20];
  wire [6:0]  funct7 = d_instr[31:25];
  wire [11:0] csr    = d_instr[31:20];

  // An illegal instruction traps whatever it is taken for, so these look at as few bits as they can.
  wire is_upper  = opcode[4] && opcode[2];
  wire is_jal    = opcode[6] && opcode[3];
  wire is_jalr   = opcode[6] && opcode[3:2] == 2'b01;
  wire is_branch = opcode[6] && !opcode[4] && !opcode[2];
  wire is_memory = !opcode[6] && !opcode[4] && !opcode[2];
  wire is_store  = is_memory && opcode[5];
  wire is_arith  = !opcode[6] && opcode[4] && !opcode[2];
  wire is_muldiv = is_arith && opcode[5] && funct7[0];
  wire is_system = opcode[6] && opcode[4];
  wire is_csr    = is_system && funct3[1:0] != 2'd0;
  wire is_fence  = !opcode[6] && opcode[3];
  wire uses_rs1  = is_jalr || (!opcode[2] && !is_system);
  wire uses_rs2  = opcode[5] && !opcode[2] && !is_system;

  wire is_ecall   = d_instr == 32'h00000073;
  wire is_ebreak  = d_instr == 32'h00100073;
  wire csr_writes = !funct3[1] || rs1 != 5'd0;
  wire funct7_ok  = funct7 == 7'h00 || (funct7 == 7'h20 && (funct3 == 3'd0 || funct3 == 3'd5));
  wire csr_ok     = csr == 12'h300 || csr[11:1] == 11'h182 || csr[11:2] == 10'h0d0 || csr == 12'hb02
                 || (csr == 12'hc02 && !csr_writes);
  wire legal = opcode == 7'h37 || opcode == 7'h17 || opcode == 7'h6f
            || (opcode == 7'h67 && funct3 == 3'd0)
            || (opcode == 7'h63 && funct3[2:1] != 2'b01)
            || (opcode == 7'h03 && funct3 != 3'd3 && funct3[2:1] != 2'b11)
            || (opcode == 7'h23 && !funct3[2] && funct3 != 3'd3)
            || (opcode == 7'h13 && (funct3[1:0] != 2'b01 || funct7_ok))
            || (opcode == 7'h33 && (funct7_ok || funct7 == 7'h01))
            || (opcode == 7'h0f && funct3[2:1] == 2'd0)
            || (opcode == 7'h73 && funct3[1:0] != 2'd0 && csr_ok)
            || d_instr == 32'h30200073 || d_instr == 32'h10500073;

  wire [31:0] d_imm = is_upper ? {d_instr[31:12], 12'd0}
                               : {{20{d_instr[31]}}, funct7, is_store ? d_instr[11:7] : rs2};
  wire [20:1] d_offset = opcode[3] ? {d_instr[31], d_instr[19:12], d_instr[20], d_instr[30:21]}
                                   : {{9{d_instr[31]}}, d_instr[7], d_instr[30:25], d_instr[11:8]};

  // ---------------------------------------------------------------- Stage R
  logic        r_valid, r_trap, r_interrupt, r_failed, r_ecall, r_ebreak, r_guessed, r_writes;
  logic        r_auipc, r_jal, r_jalr, r_branch, r_memory, r_computes, r_adds, r_multiply, r_divide, r_csr;
  logic        r_refetches, r_immediate, r_subtracts, r_factors;
  logic        r_defers;   // it may go on without its operands, to the late ALU
  logic        r_certain;  // it waits until nothing ahead can cancel it
  logic        r_splits, r_second;
  logic [31:0] r_instr, r_imm;
  logic [31:2] r_pc, r_link;
  logic [20:1] r_offset;
  logic [7:2]  r_guess;
  logic [8:2]  r_guessed_offset;
  logic [12:2] r_upper_imm;  // the immediate of the upper half

  always_ff @(posedge front_clk) begin
    r_valid     <= d_valid && !jump_q;
    r_trap      <= interrupt_q || d_failed || !legal;
    r_interrupt <= interrupt_q;
    r_failed    <= d_failed;
    r_ecall     <= is_ecall;
    r_ebreak    <= is_ebreak;
    r_writes    <= (opcode[4] || opcode[6:5] == 2'b00 || opcode[2]) && !is_fence && d_instr[11:7] != 5'd0;
    r_auipc     <= is_upper && !opcode[5];
    r_jal       <= is_jal;
    r_jalr      <= is_jalr;
    r_branch    <= is_branch;
    r_memory    <= is_memory;
    r_computes  <= is_arith && !is_muldiv;
    r_adds      <= is_upper || is_memory;
    r_multiply  <= is_muldiv && !funct3[2];
    r_divide    <= is_muldiv && funct3[2];
    r_csr       <= is_csr;
    r_refetches <= is_csr ? csr_writes : is_system ? d_instr[29] : is_fence && funct3[0];
    r_immediate <= is_memory || !uses_rs2;
    r_subtracts <= is_branch || (is_arith && (funct3[2:1] == 2'b01 || (funct3 == 3'd0 && opcode[5] && funct7[5])));
    r_factors   <= is_muldiv || is_store;
    r_defers    <= (is_arith && !is_muldiv) || (is_branch && !d_instr[8]);
    r_certain   <= is_store || (is_memory && d_splits);
    r_splits    <= is_memory && d_splits;
    {r_instr, r_imm, r_offset} <= {d_instr, d_imm, d_offset};
    {r_pc, r_link, r_guessed, r_guess} <= {d_pc, d_link, d_guessed, d_guess};
    r_guessed_offset <= {1'b0, d_guess} - {1'b0, d_pc[7:2]};
  end

  // Where each source is: bit n for stage n, and bit 7 for the register file. It moves on while R waits.
  logic [7:0] source1_q, source2_q;
  wire  [7:0] match1, match2, youngest1, youngest2;

  assign match1[0] = r_valid && r_writes && r_instr[11:7] == rs1;
  assign match2[0] = r_valid && r_writes && r_instr[11:7] == rs2;
  assign {match1[7], match2[7]} = 2'b11;
  assign {youngest1[0], youngest2[0]} = {match1[0], match2[0]};
  for (genvar n = 1; n < 8; n++) begin : sources
    if (n < 7) begin : in_flight
      assign match1[n] = writes_q[n - 1] && instr_q[n - 1][11:7] == rs1;
      assign match2[n] = writes_q[n - 1] && instr_q[n - 1][11:7] == rs2;
    end
    assign youngest1[n] = match1[n] && match1[n - 1:0] == '0;
    assign youngest2[n] = match2[n] && match2[n - 1:0] == '0;
  end

  always_ff @(posedge pipe_clk) begin
    source1_q <= holds ? {|source1_q[7:6], source1_q[5:0], 1'b0} : {8{uses_rs1}} & youngest1;
    source2_q <= holds ? {|source2_q[7:6], source2_q[5:0], 1'b0} : {8{uses_rs2}} & youngest2;
  end

  logic        divided;
  logic [5:0]  pending_q;  // the stage has no result yet, but will have one for the late ALU
  wire  [5:0]  needed  = source1_q[5:0] | source2_q[5:0];
  wire         lacks   = |(needed & pending_q);
  wire         blocked = |(needed & (csr_q | {4'd0, multiply_q}));
  wire         waits   = (lacks && !r_defers) || blocked || (r_certain && |risky_q) || (r_divide && !divided);
  wire         r_live  = r_valid && !jump_q;
  wire         r_first = r_splits && !r_second;
  wire         issues  = r_live && !waits;
  wire         runs    = issues && !r_trap;
  assign holds = r_live && (waits || r_first);

  logic [31:0] file1, file2, late_file1, late_file2, result0, result2, settled5, division;

  rv32im_registers registers (
    .clk(pipe_clk), .write(writes_q[6]), .rd(instr_q[6][11:7]), .value(value_q[6]),
    .front_clk, .early_rs({rs2, rs1}), .early_values({file2, file1}),
    .late_rs(instr_q[3][24:15]), .late_values({late_file2, late_file1})
  );

  // The operands, unless they come from stage 0.
  wire [31:0] older1 = (when(source1_q[1], value_q[1]) | when(source1_q[3], value_q[3]))
                     | (when(source1_q[4], value_q[4]) | when(source1_q[6], value_q[6]))
                     | when(r_auipc, {r_pc, 2'd0}) | when(source1_q[5], settled5)
                     | when(source1_q[7], file1) | when(source1_q[2], result2);
  wire [31:0] older2 = (when(source2_q[1], value_q[1]) | when(source2_q[3], value_q[3]))
                     | (when(source2_q[4], value_q[4]) | when(source2_q[6], value_q[6]))
                     | when(source2_q[5], settled5) | when(source2_q[7], file2) | when(source2_q[2], result2);
  wire [31:0] immediate = r_second ? {{19{r_upper_imm[12]}}, r_upper_imm, r_imm[1:0]} : r_imm;

  logic [31:0] r_target;
  rv32im_adder #(32) target_adder (
    .a({r_pc, 2'd0}), .b({{11{r_offset[20]}}, r_offset, 1'b0}), .carry_in(1'b0), .sum(r_target), .carries()
  );

  // A guess is stale if the code has changed under it. The instruction is then fetched again.
  wire guess_fits = r_offset == {{12{r_guessed_offset[8]}}, r_guessed_offset, 1'b0};
  wire r_stale    = r_guessed && !(r_jal || r_jalr || (r_branch && guess_fits));
  wire r_own_trap = r_trap && !r_interrupt;

  // ---------------------------------------------------------------- Stage 0
  logic        e_jal, e_jalr, e_branch, e_memory, e_stale, e_redirects, e_to_target, e_to_link, e_whole;
  logic [31:0] e_other, e_a, e_sum;
  logic [31:1] e_target;
  logic [31:2] e_link;
  logic [7:2]  e_guess;
  logic [32:0] factor1_q, factor2_q;  // for the multiplier and the divider; the second is also store data
  logic        e_differs;

  rv32im_alu early_alu (
    .clk(pipe_clk), .next_a(older1), .next_b(r_immediate ? immediate : older2),
    .chain_a(source1_q[0]), .chain_b(source2_q[0] && !r_immediate), .funct3(r_instr[14:12]),
    .arithmetic(r_instr[30]), .computes(r_computes && !r_trap), .adds(r_adds && !r_trap),
    .subtracts(r_subtracts), .guessed(r_guessed), .other(e_other), .a(e_a), .sum(e_sum), .result(result0),
    .differs(e_differs)
  );

  always_ff @(posedge pipe_clk) begin
    r_second    <= r_live && (waits ? r_second : r_first);
    r_upper_imm <= r_imm[12:2] + 11'd1;
    e_jal       <= r_jal && !r_trap;
    e_jalr      <= r_jalr && !r_trap;
    e_branch    <= r_branch && !r_trap && !lacks;
    e_memory    <= r_memory && !r_trap;
    e_whole     <= r_memory && !r_trap && !r_splits;
    e_stale     <= r_stale;
    e_redirects <= r_stale || (r_jal && !(r_guessed && guess_fits))
                           || (r_jalr && !(r_guessed && r_imm[11:0] == 12'd0));
    e_to_target <= r_jal || (r_branch && !r_guessed);
    e_to_link   <= r_branch && r_guessed && guess_fits;
    {e_target, e_link, e_guess} <= {r_target[31:1], r_link, r_guess};
    e_other <= when(r_own_trap && r_failed, {r_pc, 2'd0})
             | when(r_own_trap && !r_failed && !r_ecall && !r_ebreak, r_instr)
             | when(!r_trap && (r_jal || r_jalr), {r_link, 2'd0}) | when(!r_trap && r_divide, division);
  end

  wire [31:0] operand1 = when(source1_q[0], result0) | older1;
  wire [31:0] operand2 = when(source2_q[0], result0) | older2;
  wire        signed1  = r_instr[14] ? !r_instr[12] : r_instr[13:12] != 2'd3;
  wire        signed2  = r_instr[14] ? !r_instr[12] : !r_instr[13];

  rv32im_clock_gate factor_gate (.clk, .enable(advance && r_valid && r_factors), .gated(factor_clk));
  always_ff @(posedge factor_clk) begin
    factor1_q <= {signed1 && operand1[31], operand1};
    factor2_q <= {signed2 && operand2[31], operand2};
  end

  rv32im_multiplier multiplier (
    .clk(pipe_clk), .a(factor1_q), .b(factor2_q), .wants_low(multiply_q[1] && instr_q[1][13:12] == 2'd0),
    .wants_high(multiply_q[1] && instr_q[1][13:12] != 2'd0), .other(value_q[2]), .result(result2)
  );

  // A division waits in R, and then takes its result through the ALU.
  rv32im_divider divider (
    .clk(pipe_clk), .request(r_live && r_divide && !lacks && !blocked), .a(factor1_q), .b(factor2_q),
    .wants_remainder(r_instr[13]), .done(divided), .result(division)
  );

  // An I/O load or a crossing access is fetched again, and then runs as two halves, each when it is certain.
  wire       cancels   = flush_q || rst;
  wire       e_live    = valid_q[0] && !jump_q && !cancels;
  wire       e_runs    = e_live && !e_stale;
  wire [1:0] e_size    = instr_q[0][13:12];
  wire       crosses   = e_size[1] ? e_sum[1:0] != 2'd0 : e_size[0] && e_sum[1:0] == 2'd3;
  wire       irregular = e_whole && (crosses || (load_q[0] && e_sum[31]));
  wire       e_stays   = e_runs && !irregular;
  wire       requests  = e_stays && e_memory && (crosses || !second_q[0]);
  wire       e_wrong   = e_redirects || (e_branch && e_differs)
                      || (e_jalr && e_a[31:1] != {pc_q[0][31:8], e_guess, 1'b0});
  wire       jumps     = cancels || (e_live && (e_wrong || irregular));
  wire       misaligned = (e_jalr && e_sum[1]) || (e_target[1] && (e_jal || (e_branch && e_differs)));

  // ---------------------------------------------------------------- Stage 1
  logic [31:1] aim_q;  // the target of a jump or branch
  logic        keeps_aim_q;
  logic [31:0] store_q;

  always_ff @(posedge pipe_clk) begin
    jump_q    <= jumps;
    jump_pc_q <= cancels     ? (rst ? 30'd0 : flush_pc_q)
               : e_jalr      ? e_sum[31:2]
               : e_to_target ? e_target[31:2]
               : e_to_link   ? e_link : pc_q[0];
    replay_q    <= e_runs && e_whole;
    aim_q       <= e_jalr ? e_sum[31:1] : e_target;
    keeps_aim_q <= misaligned || (late_q[0] && instr_q[0][6]);
    store_q     <= factor2_q[31:0];
  end

  wire [1:0]  size    = instr_q[1][13:12];
  wire [7:0]  lanes   = {4'd0, size[1], size[1], size != 2'd0, 1'b1} << value_q[1][1:0];
  wire [63:0] rotated = {store_q, store_q} << {value_q[1][1:0], 3'd0};
  assign dmem_addr   = {value_q[1][31:2], 2'd0};
  assign dmem_write  = instr_q[1][5];
  assign dmem_strobe = second_q[1] ? lanes[7:4] : lanes[3:0];
  assign dmem_wdata  = rotated[63:32];

  // ---------------------------------------------------------------- Stage 4
  logic        answered, error;
  logic [31:0] answer, loaded_q;

  rv32im_queue #(.DEPTH(4), .WIDTH(33)) responses (
    .clk, .clear(rst), .push(dmem_rvalid), .in({dmem_rerror, dmem_rdata}), .take(advance && open_q[4]),
    .ready(answered), .out({error, answer})
  );
  assign advance = (!dmem_valid || dmem_ready) && (!open_q[4] || answered);

  wire        fails   = open_q[4] && error;
  wire [63:0] aligned = {answer, answer} >> {value_q[4][1:0], 3'd0};
  wire [3:0]  kept    = !open_q[4] ? 4'hf : second_q[4] ? 4'hf >> value_q[4][1:0] : 4'h0;
  wire [31:0] keep    = {{8{kept[3]}}, {8{kept[2]}}, {8{kept[1]}}, {8{kept[0]}}};

  // The late operands come from stage 5, stage 6 or the register file. That is worked out in stage 3.
  logic [2:0]  late1_q, late2_q;
  logic        late_immediate_q, late_subtracts_q;
  logic [7:0]  csr_select_q;
  logic [31:0] result5, late_a, csr_old;
  logic        late_differs;

  wire [31:0] instr3 = instr_q[3];
  wire [31:0] instr4 = instr_q[4];
  wire [1:0]  near1  = writes_q[5:4] & {instr_q[5][11:7] == instr3[19:15], instr4[11:7] == instr3[19:15]};
  wire [1:0]  near2  = writes_q[5:4] & {instr_q[5][11:7] == instr3[24:20], instr4[11:7] == instr3[24:20]};
  wire        late_computes = late_q[4] && !instr4[6];

  always_ff @(posedge pipe_clk) begin
    late1_q          <= {near1 == 2'b00, near1 == 2'b10, near1[0]};
    late2_q          <= {near2 == 2'b00, near2 == 2'b10, near2[0]} & {3{instr3[5]}};
    late_immediate_q <= !instr3[5];
    late_subtracts_q <= instr3[6] || instr3[14:13] == 2'b01 || (instr3[14:12] == 3'd0 && instr3[5] && instr3[30]);
    loaded_q         <= (keep & loaded_q) | (~keep & aligned[31:0]);
    // From bit 0: mstatus, mie, mtvec, minstret, mscratch, mepc, mcause, mtval.
    csr_select_q     <= !csr_q[4] ? 8'd0 : instr4[31] ? 8'h08 : instr4[26] ? 8'h10 << instr4[21:20]
                      : instr4[20] ? 8'h04 : instr4[22] ? 8'h02 : 8'h01;
  end

  // ---------------------------------------------------------------- Stage 5
  rv32im_alu late_alu (
    .clk(pipe_clk), .next_a(when(late1_q[1], value_q[6]) | when(late1_q[2], late_file1)),
    .next_b(when(late2_q[1], value_q[6]) | when(late_immediate_q, {{20{instr4[31]}}, instr4[31:20]})
            | when(late2_q[2], late_file2)),
    .chain_a(late1_q[0]), .chain_b(late2_q[0]), .funct3(instr4[14:12]), .arithmetic(instr4[30]),
    .computes(late_computes), .adds(1'b0), .subtracts(late_subtracts_q), .guessed(guessed_q[4]),
    .other(settled5 | csr_old), .a(late_a), .sum(), .result(result5), .differs(late_differs)
  );

  logic [2:0] width_q;      // the load has a byte, a halfword, a word; none if it failed
  logic [1:0] sign_from_q;  // its sign is bit 7, or bit 15
  wire byte_sign = sign_from_q[0] && loaded_q[7];
  wire sign      = byte_sign || (sign_from_q[1] && loaded_q[15]);
  assign settled5 = when(!load_q[5], value_q[5]) | {{16{sign}}, {8{byte_sign}}, 8'd0}
                  | (loaded_q & {{16{width_q[2]}}, {8{width_q[1]}}, {8{width_q[0]}}});

  wire loads       = load_q[4] && !fails;
  wire commits     = valid_q[5] && !cancels;
  wire reports     = commits && (trap_q[5] || !first_q[5]);
  wire late_branch = late_q[5] && instr_q[5][6];
  wire late_wrong  = late_branch && late_differs;
  wire is_mret     = refetches_q[5] && !csr_q[5] && instr_q[5][6];

  logic [31:2] link5;
  rv32im_increment #(30) late_link_adder (.value(pc_q[5]), .next(link5));

  // ---------------------------------------------------------------- The pipeline moves on
  wire [4:0] r_cause = r_interrupt ? 5'h1b : r_failed ? 5'd1 : r_ecall ? 5'd11 : r_ebreak ? 5'd3 : r_trap ? 5'd2
                     : !r_memory ? 5'd0 : r_instr[5] ? 5'd7 : 5'd5;
  wire       r_load  = r_memory && !r_instr[5] && !r_trap;
  wire       r_late  = lacks && !r_trap;
  wire [4:0] goes_on = {5{!cancels}};

  always_ff @(posedge pipe_clk) begin
    instr_q     <= {instr_q[5:0], r_instr};
    pc_q        <= {pc_q[5:0], r_pc};
    cause_q     <= {cause_q[5:0], r_cause};
    guessed_q   <= {guessed_q[5:0], r_guessed};
    target_q    <= {target_q[5:2], aim_q[7:2]};
    near_q      <= {near_q[5:2], aim_q[31:8] == pc_q[1][31:8]};
    valid_q     <= {valid_q[5:1] & goes_on, e_stays, issues};
    writes_q    <= {writes_q[5:1] & goes_on & {!trap_q[5], 4'hf}, writes_q[0] && e_stays,
                    runs && r_writes && !r_first};
    trap_q      <= {trap_q[5], trap_q[4] || fails, trap_q[3:1], trap_q[0] || misaligned, r_trap};
    wrong_q     <= {wrong_q[5] || late_wrong, wrong_q[4:1], e_wrong};
    late_q      <= {late_q[4:0], r_late};
    load_q      <= {loads, load_q[3:0], r_load};
    pending_q   <= {late_q[4], pending_q[3:0], r_late || r_load};
    csr_q       <= {csr_q[4:0], r_csr && !r_trap};
    multiply_q  <= {multiply_q[0], r_multiply && !r_trap};
    first_q     <= {first_q[4:0], r_first};
    second_q    <= {second_q[3:0], r_second};
    refetches_q <= {refetches_q[4:0], r_refetches && !r_trap};
    risky_q     <= {risky_q[3:1] & goes_on[2:0], e_live && (risky_q[0] || misaligned),
                    issues && (r_trap || r_memory || r_branch || r_refetches)};
    open_q      <= rst ? 4'd0 : {open_q[3:1], requests};
    width_q     <= {3{loads}} & {instr4[13], instr4[13:12] != 2'd0, 1'b1};
    sign_from_q <= {2{loads}} & {instr4[14:12] == 3'd1, instr4[14:12] == 3'd0};
    value_q     <= {result5, when(!late_computes, value_q[4]) & ~{30'd0, {2{second_q[4]}}}, value_q[3], result2,
                    keeps_aim_q ? {aim_q, 1'b0} : value_q[1], result0};
    flush_q     <= commits && (trap_q[5] || refetches_q[5] || late_wrong);
  end

  always_ff @(posedge clk) begin
    dmem_valid   <= advance ? requests : dmem_valid && !dmem_ready && !rst;
    redirect_q   <= (advance && jumps) || rst;
    forget_q     <= (advance && e_live && e_stale) || (flush_q && !trap_q[6] && instr_q[6][6:3] == 4'b0001);
    retire_valid <= advance && reports;
  end

  // ---------------------------------------------------------------- Stage 6 and the CSRs
  logic        mie_q, mpie_q, meie_q, takes_trap_q, returns_q;
  logic [31:2] mtvec_q, mepc_q;
  logic [31:0] mscratch_q, mcause_q, mtval_q, minstret_q, counted, csr_source_q;
  logic [7:0]  csr_write_q;

  rv32im_increment #(32) counter (.value(minstret_q), .next(counted));

  assign csr_old = (when(csr_select_q[0], {19'd0, 2'b11, 3'd0, mpie_q, 3'd0, mie_q, 3'd0})
                    | when(csr_select_q[1], {20'd0, meie_q, 11'd0}))
                 | (when(csr_select_q[2], {mtvec_q, 2'd0}) | when(csr_select_q[3], minstret_q))
                 | (when(csr_select_q[4], mscratch_q) | when(csr_select_q[5], {mepc_q, 2'd0}))
                 | (when(csr_select_q[6], mcause_q) | when(csr_select_q[7], mtval_q));

  wire [31:0] mcause  = {cause_q[6][4], 27'd0, cause_q[6][3:0]};
  wire [31:0] csr_new = when(instr_q[6][13], value_q[6] & ~csr_source_q)
                      | when(instr_q[6][13:12] != 2'd3, csr_source_q);

  // An instruction is counted as it leaves stage 5, where the next one may read the count.
  always_ff @(posedge pipe_clk) begin
    flush_pc_q   <= trap_q[5] ? mtvec_q : is_mret ? mepc_q : late_branch && !guessed_q[5] ? value_q[5][31:2] : link5;
    csr_source_q <= instr_q[5][14] ? {27'd0, instr_q[5][19:15]} : late_a;
    csr_write_q  <= {8{commits && refetches_q[5]}} & csr_select_q;
    takes_trap_q <= commits && trap_q[5];
    returns_q    <= commits && is_mret;
    if (reports && !trap_q[5]) minstret_q <= counted;
    if (csr_write_q[0]) {mpie_q, mie_q} <= {csr_new[7], csr_new[3]};
    if (csr_write_q[1]) meie_q     <= csr_new[11];
    if (csr_write_q[2]) mtvec_q    <= csr_new[31:2];
    if (csr_write_q[3]) minstret_q <= csr_new;
    if (csr_write_q[4]) mscratch_q <= csr_new;
    if (csr_write_q[5]) mepc_q     <= csr_new[31:2];
    if (csr_write_q[6]) mcause_q   <= csr_new;
    if (csr_write_q[7]) mtval_q    <= csr_new;
    if (returns_q) {mpie_q, mie_q} <= {1'b1, mpie_q};
    if (takes_trap_q) {mepc_q, mcause_q, mtval_q, mpie_q, mie_q} <= {pc_q[6], mcause, value_q[6], mie_q, 1'b0};
    if (rst) {mie_q, mpie_q, meie_q, mtvec_q, mepc_q, mscratch_q, mcause_q, mtval_q, minstret_q} <= '0;
  end

  // Whatever changes MIE or MEIE also cancels every instruction that saw the old value.
  always_ff @(posedge clk) interrupt_q <= irq && mie_q && meie_q;

  assign retire_pc    = {pc_q[6], 2'd0};
  assign retire_trap  = trap_q[6];
  assign retire_rd    = writes_q[6] ? instr_q[6][11:7] : 5'd0;
  assign retire_value = trap_q[6] ? mcause : value_q[6];
endmodule

module rv32im_clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule

// Levels FIRST to LAST - 1 of a Kogge-Stone carry tree.
module rv32im_prefix #(
  parameter int WIDTH = 32,
  parameter int FIRST = 0,
  parameter int LAST  = $clog2(WIDTH)
) (
  input  logic [WIDTH-1:0] generates,
  input  logic [WIDTH-1:0] passes,
  output logic [WIDTH-1:0] group_generates,
  output logic [WIDTH-1:0] group_passes
);
  function automatic logic [2*WIDTH-1:0] combine(input logic [WIDTH-1:0] g, input logic [WIDTH-1:0] p);
    for (int level = FIRST; level < LAST; level++) begin
      g = g | (p & (g << (1 << level)));
      p = p & ~(~p << (1 << level));
    end
    combine = {g, p};
  endfunction

  assign {group_generates, group_passes} = combine(generates, passes);
endmodule

module rv32im_adder #(parameter int WIDTH = 32) (
  input  logic [WIDTH-1:0] a,
  input  logic [WIDTH-1:0] b,
  input  logic             carry_in,
  output logic [WIDTH-1:0] sum,
  output logic [WIDTH:0]   carries  // into each bit
);
  wire [WIDTH-1:0] passes    = a | b;
  wire [WIDTH-1:0] generates = (a & b) | {{WIDTH - 1{1'b0}}, passes[0] && carry_in};
  wire [WIDTH-1:0] carries_out;

  rv32im_prefix #(WIDTH) tree (.generates, .passes, .group_generates(carries_out), .group_passes());
  assign carries = {carries_out, carry_in};
  assign sum     = a ^ b ^ carries[WIDTH-1:0];
endmodule

module rv32im_increment #(parameter int WIDTH = 32) (
  input  logic [WIDTH-1:0] value,
  output logic [WIDTH-1:0] next
);
  wire [WIDTH-1:0] ones;
  rv32im_prefix #(WIDTH) tree (.generates({WIDTH{1'b0}}), .passes(value), .group_generates(), .group_passes(ones));
  assign next = value ^ {ones[WIDTH-2:0], 1'b1};
endmodule

// An ALU with its operand registers. The inputs down to `guessed` belong to the next instruction.
module rv32im_alu (
  input  logic        clk,
  input  logic [31:0] next_a,      // 0 if chained
  input  logic [31:0] next_b,
  input  logic        chain_a,     // the operand is the present result
  input  logic        chain_b,
  input  logic [2:0]  funct3,
  input  logic        arithmetic,
  input  logic        computes,    // as funct3 says
  input  logic        adds,        // whatever funct3 says
  input  logic        subtracts,
  input  logic        guessed,     // a branch was guessed to be taken
  input  logic [31:0] other,       // the result if there is no operation, and otherwise 0
  output logic [31:0] a,
  output logic [31:0] sum,
  output logic [31:0] result,
  output logic        differs      // the branch goes against its guess
);
  logic [31:0] b;  // inverted for a subtraction
  logic        carry_q, add_q, xor_q, and_q, set_q, left_q, right_q, fill_q, signed_q, ordered_q, flip_q;

  wire [31:0] b_if_0 = next_b ^ {32{subtracts}};

  always_ff @(posedge clk) begin
    a         <= ({32{chain_a}} & result) | next_a;
    b         <= chain_b ? result ^ {32{subtracts}} : b_if_0;
    carry_q   <= subtracts;
    add_q     <= adds || (computes && funct3 == 3'd0);
    xor_q     <= adds || (computes && !funct3[0] && funct3 != 3'd2);
    and_q     <= computes && funct3[2:1] == 2'b11;
    set_q     <= computes && funct3[2:1] == 2'b01;
    left_q    <= computes && funct3 == 3'd1;
    right_q   <= computes && funct3 == 3'd5;
    fill_q    <= computes && funct3 == 3'd5 && arithmetic;
    signed_q  <= funct3[2] ? !funct3[1] : !funct3[0];
    ordered_q <= funct3[2];
    flip_q    <= funct3[0] ^ guessed;
  end

  logic [32:0] carries;
  rv32im_adder #(32) adder (.a, .b, .carry_in(carry_q), .sum, .carries);

  wire signs_differ = signed_q && a[31] == b[31];
  wire less         = carries[32] == signs_differ;
  wire if_carry     = (ordered_q ? signs_differ : &(a ^ b)) ^ flip_q;
  wire if_no_carry  = (ordered_q && !signs_differ) ^ flip_q;
  assign differs = carries[32] ? if_carry : if_no_carry;

  // Each shifter is two one-hot multiplexers: by 0 to 3 bits, and then by a multiple of 4.
  wire [3:0]  fine   = 4'd1 << b[1:0];
  wire [7:0]  coarse = 8'd1 << b[4:2];
  wire [31:0] nudged_left  = (({32{fine[0]}} & a) | ({32{fine[1]}} & a << 1))
                           | (({32{fine[2]}} & a << 2) | ({32{fine[3]}} & a << 3));
  wire [31:0] nudged_right = (({32{fine[0]}} & a) | ({32{fine[1]}} & a >> 1))
                           | (({32{fine[2]}} & a >> 2) | ({32{fine[3]}} & a >> 3));
  wire [31:0] term [8];
  for (genvar n = 0; n < 8; n++) begin : shifts
    assign term[n] = ({32{left_q && coarse[n]}} & nudged_left << 4 * n)
                   | ({32{right_q && coarse[n]}} & nudged_right >> 4 * n);
  end
  wire [31:0] shifted = ((term[0] | term[1]) | (term[2] | term[3])) | ((term[4] | term[5]) | (term[6] | term[7]));
  wire [31:0] filled  = {32{fill_q && a[31]}} & ~(32'hffffffff >> b[4:0]);

  wire [31:0] bitwise = ({32{xor_q}} & (a ^ b)) | ({32{and_q}} & a & b);
  assign result = (bitwise ^ ({32{add_q}} & carries[31:0])) | (shifted | (filled | other)) | {31'd0, set_q && less};
endmodule

// Four read ports, each of which decodes its register number a cycle ahead.
module rv32im_registers (
  input  logic        clk,
  input  logic        write,
  input  logic [4:0]  rd,
  input  logic [31:0] value,
  input  logic        front_clk,
  input  logic [9:0]  early_rs,
  output logic [63:0] early_values,
  input  logic [9:0]  late_rs,
  output logic [63:0] late_values
);
  logic [31:0] words [1:31];
  logic [63:0] early_q, late_q;

  always_ff @(posedge front_clk) early_q <= {32'd1 << early_rs[9:5], 32'd1 << early_rs[4:0]};
  always_ff @(posedge clk) begin
    late_q <= {32'd1 << late_rs[9:5], 32'd1 << late_rs[4:0]};
    if (write) words[rd] <= value;
  end

  for (genvar port = 0; port < 4; port++) begin : ports
    wire [31:0] select = port < 2 ? early_q[32 * (port % 2) +: 32] : late_q[32 * (port % 2) +: 32];
    wire [31:0] node [1:63];  // a tree of ORs, with register n at leaf 32 + n
    assign node[32] = 32'd0;
    for (genvar n = 1; n < 32; n++) begin : tree
      assign node[32 + n] = select[n] ? words[n] : 32'd0;
      assign node[n]      = node[2 * n] | node[2 * n + 1];
    end
    wire [31:0] read = node[1];
  end
  assign early_values = {ports[1].read, ports[0].read};
  assign late_values  = {ports[3].read, ports[2].read};
endmodule

// Carry-save adders, which reduce ROWS addends by a third in each of LEVELS levels.
module rv32im_compressor #(
  parameter int ROWS   = 33,
  parameter int LEVELS = 4,
  parameter int LEFT   = 7
) (
  input  logic [64*ROWS-1:0] rows,
  output logic [64*LEFT-1:0] fewer
);
  function automatic logic [64*LEFT-1:0] compress(input logic [64*ROWS-1:0] all);
    logic [63:0] x, y, z;
    int count;
    count = ROWS;
    for (int level = 0; level < LEVELS; level++) begin
      for (int n = 0; n < ROWS / 3; n++) begin
        if (n < count / 3) begin
          {z, y, x} = all[192 * n +: 192];
          all[128 * n +: 128] = {((x & y) | (z & (x | y))) << 1, x ^ y ^ z};
        end
      end
      for (int n = 0; n < 2; n++) begin
        if (n < count % 3) all[64 * (count / 3 * 2 + n) +: 64] = all[64 * (count / 3 * 3 + n) +: 64];
      end
      count = count - count / 3;
    end
    compress = all[64*LEFT-1:0];
  endfunction

  assign fewer = compress(rows);
endmodule

// A Baugh-Wooley multiplier in three stages: 33 rows to 7, then to 2, and then the rest of their sum.
module rv32im_multiplier (
  input  logic        clk,
  input  logic [32:0] a,
  input  logic [32:0] b,
  input  logic        wants_low,   // in the second stage
  input  logic        wants_high,
  input  logic [31:0] other,       // in the third: the result if neither is wanted, and otherwise 0
  output logic [31:0] result
);
  function automatic logic [64*33-1:0] partial_products(input logic [32:0] x, input logic [32:0] y);
    for (int n = 0; n < 32; n++)
      partial_products[64 * n +: 64] = {30'd0, n == 0, !(x[32] && y[n]), {32{y[n]}} & x[31:0]} << n;
    partial_products[64 * 32 +: 64] = {~({32{y[32]}} & x[31:0]), 32'd0};
  endfunction

  logic [64*7-1:0] seven, seven_q;
  logic [63:0]     x, y, generates, passes, generates_q, passes_q, carries_out;
  logic [31:0]     half_sum_q;
  logic            low_q, high_q;

  rv32im_compressor #(33, 4, 7) first (.rows(partial_products(a, b)), .fewer(seven));
  rv32im_compressor #(7, 4, 2) second (.rows(seven_q), .fewer({x, y}));
  rv32im_prefix #(64, 0, 1) near (
    .generates(x & y), .passes(x | y), .group_generates(generates), .group_passes(passes)
  );
  rv32im_prefix #(64, 1, 6) far (
    .generates(generates_q), .passes(passes_q), .group_generates(carries_out), .group_passes()
  );

  wire [63:0] half_sum = x ^ y;
  always_ff @(posedge clk) begin
    seven_q    <= seven;
    {generates_q, passes_q, low_q, high_q} <= {generates, passes, wants_low, wants_high};
    half_sum_q <= ({32{wants_low}} & half_sum[31:0]) | ({32{wants_high}} & half_sum[63:32]);
  end

  wire [31:0] carries = ({32{low_q}} & {carries_out[30:0], 1'b0}) | ({32{high_q}} & carries_out[62:31]);
  assign result = (half_sum_q | other) ^ carries;
endmodule

// Restoring division of magnitudes, one bit a cycle. The operands hold still from the cycle after the request.
module rv32im_divider (
  input  logic        clk,
  input  logic        request,
  input  logic [32:0] a,
  input  logic [32:0] b,
  input  logic        wants_remainder,
  output logic        done,
  output logic [31:0] result
);
  logic [34:0] phase_q;  // one-hot: take magnitudes, 32 steps, give the result its sign, done
  logic        busy_q, negate_q;
  logic [31:0] quotient_q, remainder_q, minus_divisor_q, difference;
  logic [32:0] carries;

  // Negation inverts the bits above the lowest 1.
  function automatic logic [31:0] negated_if(input logic negate, input logic [31:0] word);
    logic [31:0] seen;
    seen = word << 1;
    for (int level = 0; level < 5; level++) seen = seen | seen << (1 << level);
    negated_if = word ^ ({32{negate}} & seen);
  endfunction

  // The partial remainder is below 2^31 until the last step, so it needs no further bit.
  wire [31:0] partial = {remainder_q[30:0], quotient_q[31]};
  logic       by_zero_q;
  rv32im_adder #(32) subtractor (.a(partial), .b(minus_divisor_q), .carry_in(1'b0), .sum(difference), .carries);
  wire fits = carries[32];

  assign done = phase_q[34];
  always_ff @(posedge clk) begin
    busy_q          <= request && !done;
    phase_q         <= request ? {phase_q[33:0], !busy_q} : 35'd0;
    minus_divisor_q <= negated_if(!b[32], b[31:0]);
    by_zero_q       <= b[31:0] == 32'd0;
    negate_q        <= wants_remainder ? a[32] : a[32] != b[32] && !by_zero_q;
    quotient_q      <= phase_q[0] ? negated_if(a[32], a[31:0]) : {quotient_q[30:0], fits || by_zero_q};
    remainder_q     <= phase_q[0] ? 32'd0 : fits ? difference : partial;
    result          <= negated_if(negate_q, wants_remainder ? remainder_q : quotient_q);
  end
endmodule

// A count from 0 to SIZE, as that many ones.
module rv32im_tally #(parameter int SIZE = 7) (
  input  logic [SIZE-1:0] count,
  input  logic            up,
  input  logic            down,
  output logic [SIZE-1:0] next
);
  wire [SIZE:0] raised = up ? {count, 1'b1} : {1'b0, count};
  assign next = down ? raised[SIZE:1] : raised[SIZE-1:0];
endmodule

// Holds up to DEPTH - 1 words, so that the free entry can be written in every cycle. When empty, it passes `in` on.
module rv32im_queue #(
  parameter int DEPTH = 8,
  parameter int WIDTH = 33
) (
  input  logic             clk,
  input  logic             clear,
  input  logic             push,
  input  logic [WIDTH-1:0] in,
  input  logic             take,
  output logic             ready,
  output logic [WIDTH-1:0] out
);
  logic [DEPTH-1:0] head_q, tail_q;
  logic [DEPTH-2:0] stored_q, stored_d;
  wire  [WIDTH-1:0] node [1:2*DEPTH-1];
  wire              pop = take && ready;

  rv32im_tally #(DEPTH - 1) tally (.count(stored_q), .up(push), .down(pop), .next(stored_d));

  for (genvar n = 0; n < DEPTH; n++) begin : entries
    logic [WIDTH-1:0] word_q;
    always_ff @(posedge clk) if (tail_q[n]) word_q <= in;
    assign node[DEPTH + n] = head_q[n] ? word_q : '0;
    if (n > 0) begin : tree
      assign node[n] = node[2 * n] | node[2 * n + 1];
    end
  end

  assign ready = stored_q[0] || push;
  assign out   = stored_q[0] ? node[1] : in;

  always_ff @(posedge clk) begin
    stored_q <= stored_d;
    if (push) tail_q <= {tail_q[DEPTH-2:0], tail_q[DEPTH-1]};
    if (pop) head_q <= {head_q[DEPTH-2:0], head_q[DEPTH-1]};
    if (clear) {stored_q, head_q, tail_q} <= {{DEPTH - 1{1'b0}}, {2{{DEPTH - 1{1'b0}}, 1'b1}}};
  end
endmodule

// Fetches along a guessed path. The target buffer serves one block of 256 bytes, so a guess is six bits.
// A redirect goes straight to the bus, and has a look-up of its own, in parallel with that of the old path.
module rv32im_fetch (
  input  logic        clk,
  input  logic        rst,
  output logic        imem_valid,
  input  logic        imem_ready,
  output logic [31:0] imem_addr,
  input  logic        imem_rvalid,
  input  logic [31:0] imem_rdata,
  input  logic        imem_rerror,
  input  logic        redirect,
  input  logic [31:2] redirect_pc,
  input  logic        take,
  output logic        fetched,
  output logic [31:0] instr,
  output logic        failed,
  output logic        guessed,
  output logic [7:2]  guess,
  input  logic        forget,
  input  logic        learn,
  input  logic [31:2] learn_pc,
  input  logic [7:2]  learn_target,
  input  logic        learn_taken,
  input  logic        learn_call,
  input  logic        learn_return
);
  logic [31:2] pc_q, offered_q;
  logic        offering_q;  // the bus has not taken the last request
  logic [6:0]  open_q, open_d, dead_q, queued_q, queued_d;  // tallies of fetches

  wire starts = !offering_q && !open_q[6] && (redirect || !queued_q[6]);
  assign imem_valid = offering_q || starts;
  assign imem_addr  = {offering_q ? offered_q : redirect ? redirect_pc : pc_q, 2'd0};

  // ---------------------------------------------------------------- The target buffer
  logic [31:8]     block_q;
  logic [7:0][7:2] tag_q, target_q;
  logic [7:0]      used_q, taken_q, call_q, return_q, victim_q, known_q;
  logic [7:2]      link_q;

  for (genvar path = 0; path < 2; path++) begin : paths
    wire [31:2] pc = path == 0 ? pc_q : redirect_pc;
    wire [31:2] following;
    wire [7:0]  hits;
    wire [7:2]  term [8];
    for (genvar n = 0; n < 8; n++) begin : entries
      assign hits[n] = taken_q[n] && tag_q[n] == pc[7:2];
      assign term[n] = !hits[n] ? 6'd0 : return_q[n] ? link_q : target_q[n];
    end
    rv32im_increment #(30) incrementer (.value(pc), .next(following));
    wire        in_block = pc[31:8] == block_q;
    wire        hit      = in_block && |hits;
    wire        calls    = |(hits & call_q);
    wire [7:2]  target   = ((term[0] | term[1]) | (term[2] | term[3])) | ((term[4] | term[5]) | (term[6] | term[7]));
    wire [31:2] next     = hit ? {pc[31:8], target} : following;
  end

  // Learning takes two cycles: to find the entry, and to write it.
  logic        learns_q, same_block_q, new_taken_q, new_call_q, new_return_q;
  logic [31:2] new_pc_q;
  logic [7:2]  new_target_q;
  wire  [7:0]  known;
  wire         replaces = !same_block_q || known_q == 8'd0;
  wire  [7:0]  slot     = !learns_q ? 8'd0 : replaces ? victim_q : known_q;
  wire  [7:0]  survives = {8{!learns_q || same_block_q}} & ~slot;

  for (genvar n = 0; n < 8; n++) begin : entries
    assign known[n] = used_q[n] && tag_q[n] == learn_pc[7:2];
    always_ff @(posedge clk)
      if (slot[n]) begin
        {tag_q[n], target_q[n]}  <= {new_pc_q[7:2], new_target_q};
        {call_q[n], return_q[n]} <= {new_call_q, new_return_q};
      end
  end

  always_ff @(posedge clk) begin
    {learns_q, known_q, same_block_q} <= {learn, known, learn_pc[31:8] == block_q};
    {new_pc_q, new_target_q} <= {learn_pc, learn_target};
    {new_taken_q, new_call_q, new_return_q} <= {learn_taken, learn_call, learn_return};
    used_q  <= (used_q & survives) | slot;
    taken_q <= (taken_q & survives) | ({8{new_taken_q}} & slot);
    if (learns_q) block_q <= new_pc_q[31:8];
    if (learns_q && replaces) victim_q <= {victim_q[6:0], victim_q[7]};
    if (starts && (redirect ? paths[1].calls : paths[0].calls))
      link_q <= redirect ? paths[1].following[7:2] : paths[0].following[7:2];
    if (forget || rst) {used_q, taken_q} <= 16'd0;
    if (rst) {learns_q, block_q, link_q, victim_q} <= 39'd1;
  end

  // ---------------------------------------------------------------- Requests and responses
  // A guess is queued a cycle after its request, when it is the low bits of pc_q.
  logic started_q, hit_q;
  wire  pop = take && fetched;

  rv32im_queue #(.DEPTH(8), .WIDTH(33)) responses (
    .clk, .clear(redirect), .push(imem_rvalid && !dead_q[0]), .in({imem_rerror, imem_rdata}), .take,
    .ready(fetched), .out({failed, instr})
  );
  rv32im_queue #(.DEPTH(8), .WIDTH(7)) guesses (
    .clk, .clear(redirect), .push(started_q), .in({hit_q, pc_q[7:2]}), .take(pop), .ready(), .out({guessed, guess})
  );
  rv32im_tally open_tally (.count(open_q), .up(starts), .down(imem_rvalid), .next(open_d));
  rv32im_tally queued_tally (.count(queued_q), .up(starts), .down(pop), .next(queued_d));

  always_ff @(posedge clk) begin
    offering_q <= imem_valid && !imem_ready;
    offered_q  <= imem_addr[31:2];
    started_q  <= starts;
    hit_q      <= redirect ? paths[1].hit : paths[0].hit;
    if (starts) pc_q <= redirect ? paths[1].next : paths[0].next;
    else if (redirect) pc_q <= redirect_pc;
    open_q   <= open_d;
    queued_q <= redirect ? {6'd0, starts} : queued_d;
    dead_q   <= (redirect ? open_q : dead_q) >> imem_rvalid;
    if (rst) {offering_q, open_q, dead_q} <= 15'd0;
  end
endmodule
